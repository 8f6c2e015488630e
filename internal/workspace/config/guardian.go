package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// guardianKeys gives our name for each key of tool-guardian's "toolGuardian" block.
var guardianKeys = map[string]string{
	"ladder":                 "ladder",
	"ladder.exempt_tools":    "ladder_exempt",
	"ladder.shell_min_chars": "ladder_chars",
	"groups":                 "groups",
	"spillDir":               "spill_dir",
	"spillKeep":              "spill_keep",
	"discoveryLimit":         "discovery_limit",
}

// gatewaySections are the parts of a file that are not keys.
var gatewaySections = []string{"backends", "mcpServers", "servers", "toolGuardian", "inputs"}

// readGuardian reads the object at a path in the "toolGuardian" block. Our own keys outrank it.
func (c *Config) readGuardian(file *jsonc.File, path ...string) error {
	members, err := file.Members(append([]string{"toolGuardian"}, path...)...)
	if err != nil {
		return err
	}
	keys := c.keys()
	for _, m := range members {
		name, where := strings.Join(append(path, m.Name), "."), fmt.Sprintf("%s:%d", c.File, m.Line)
		i := slices.IndexFunc(keys, func(k key) bool { return k.name == guardianKeys[name] })
		switch {
		case isAnnotation(m.Name) || string(m.Value) == "null":
		case name == "ladder" && m.Value[0] == '{':
			if err := c.readGuardian(file, name); err != nil {
				return err
			}
		case i < 0:
			c.warn("%s: toolGuardian.%s has no meaning here, and is ignored", where, name)
		case c.sources[keys[i].name] == "":
			if err := c.setFromFile(keys[i], m.Value, where); err != nil {
				return fmt.Errorf("%s: toolGuardian.%s %w", where, name, err)
			}
		}
	}
	return nil
}

// inOurUnits converts TOOL_GUARDIAN_CALL_TIMEOUT, which may be milliseconds, to seconds.
func inOurUnits(variable, value string) string {
	if n, err := strconv.ParseFloat(value, 64); err == nil && n >= 5000 && variable == "TOOL_GUARDIAN_CALL_TIMEOUT" {
		return fmt.Sprint(n / 1000)
	}
	return value
}

// finishGateway applies what depends on several settings, once all are read.
func (c *Config) finishGateway(file *jsonc.File) error {
	if c.Preset == "small" {
		if c.sources["description_words"] == "" {
			c.DescWords, c.sources["description_words"] = 6, "preset"
		}
		if c.sources["catalogue_chars"] == "" {
			c.CatalogueChars, c.sources["catalogue_chars"] = 1500, "preset"
		}
	}
	if c.fromToolCompass() {
		if c.sources["default_top_k"] == "" {
			c.DefaultTopK, c.sources["default_top_k"] = 5, "Tool Compass's default"
		}
		if c.SyncOnStartup == nil {
			c.SyncOnStartup, c.sources["sync_check_on_startup"] = new(true), "Tool Compass's default"
		}
	}
	// To tool-guardian, an empty path means "keep no such file".
	if value, set := os.LookupEnv("TOOL_GUARDIAN_STATE"); set && value == "" {
		c.RememberGroups, c.sources["remember_groups"] = false, "$TOOL_GUARDIAN_STATE"
	}
	if value, set := os.LookupEnv("TOOL_GUARDIAN_CALL_LOG"); set && value == "" {
		c.LogCalls, c.sources["log_calls"] = false, "$TOOL_GUARDIAN_CALL_LOG"
	}
	if file == nil {
		return nil
	}
	return c.readBackends(file)
}

func (c *Config) fromToolCompass() bool {
	return filepath.Base(c.File) == "compass_config.json" || c.namedBy("TOOL_COMPASS_CONFIG")
}

// FromGateway reports whether Sextant was started with the config of Tool Compass or of tool-guardian.
func (c *Config) FromGateway() bool { return c.fromToolCompass() || c.namedBy("TOOL_GUARDIAN_CONFIG") }

func (c *Config) namedBy(variable string) bool {
	path, err := filepath.Abs(os.Getenv(variable))
	return err == nil && path == c.File
}
