package config

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// A file is refused by name, or gives settings that are all within their ranges.
func FuzzLoad(f *testing.F) {
	f.Add(`{"defaults": {"A": "${B:-9}9"}, "hnsw_m": "${A}", "port": 1, "allowed_hosts": "a, b", "edge_flows": {"x": "nowhere"}}`, "B=1\n")
	f.Add(`{"mcpServers": {"a": {"command": "x", "args": ["${env:B}"], "timeout": 5}, "b": {"url": "http://b.example.com", "headers": {"K": "v"}}}}`, "export B='2'")
	f.Add(`{"backends": {"a": {"type": "import", "module": "m", "tool_timeouts": {"t": 1e9}}}, "toolGuardian": {"spillKeep": -1}}`, "SEXTANT_CALL_TIMEOUT=9999")
	number := regexp.MustCompile(`\d+(?:\.\d+)?`)
	f.Fuzz(func(t *testing.T, text, variables string) {
		home := isolate(t)
		write(t, filepath.Join(home, ".env"), variables)
		c, err := Load(write(t, filepath.Join(home, "fuzzed.json"), text))
		if err != nil {
			if !strings.Contains(err.Error(), "fuzzed.json") && !strings.HasPrefix(err.Error(), "$") {
				t.Errorf("the error names neither the file nor a variable: %v", err)
			}
			return
		}
		if _, err := json.Marshal(c.Settings()); err != nil {
			t.Errorf("the settings cannot be shown: %v", err)
		}
		for _, k := range c.keys() {
			ends := number.FindAllString(k.limits, -1)
			got, err := strconv.ParseFloat(shown(c, k.name), 64)
			if len(ends) != 2 || err != nil || c.sources[k.name] == "" {
				continue
			}
			least, _ := strconv.ParseFloat(ends[0], 64)
			if most, _ := strconv.ParseFloat(ends[1], 64); got < least || got > most {
				t.Errorf("%s is %v, outside %s", k.name, got, k.limits)
			}
		}
	})
}
