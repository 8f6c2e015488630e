package groups

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	configured := map[string][]string{"code": {"git", "fs.read_*", "a.b"}, "look": {"fs.read_file", "git:log"}}
	for tool, want := range map[string]string{
		"git:log": "code look", "git:add": "code", "fs:read_file": "code look", "fs:write": "other", "shell:git": "other", "a.b:c": "code",
	} {
		server, name, _ := strings.Cut(tool, ":")
		if got := strings.Join(Of(configured, server, name), " "); got != want {
			t.Errorf("%s is in %q, want %q", tool, got, want)
		}
	}
	if got := Of(nil, "git", "log"); !slices.Equal(got, []string{"git"}) {
		t.Errorf("by default, in %v", got)
	}
}

func TestNativeNames(t *testing.T) {
	long := strings.Repeat("long", 20)
	safe, seen := regexp.MustCompile(`^[A-Za-z_][\w-]{0,45}$`), map[string]bool{}
	for _, c := range [][2]string{
		{"git", "log"}, {"a__b", "c"}, {"a", "b__c"}, {"a_", "b"}, {"a", "_b"}, {"a.b", "c/d"}, {"a b", "c.d"},
		{"天气", "查询"}, {"天气", "预报"}, {long, long + "1"}, {long, long + "2"}, {long, "get"}, {"12306", "tickets"},
	} {
		name := NativeName(c[0], c[1])
		if !safe.MatchString(name) || seen[name] {
			t.Errorf("%v is named %s", c, name)
		}
		seen[name] = true
	}
	if !seen["git__log"] {
		t.Error("a plain name was changed")
	}
}

func TestMemory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.json")
	recalls := func(want ...string) {
		t.Helper()
		if got, err := Memory(path).Recall(); err != nil || !slices.Equal(got, want) {
			t.Errorf("recalls %v, %v; want %v", got, err, want)
		}
	}
	recalls()
	if err := os.WriteFile(path, []byte(`{"version":1,"sessions":[{"active_groups":["git"]}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	recalls("git")
	if err := Memory(path).Remember([]string{"fs"}); err != nil {
		t.Fatal(err)
	}
	recalls("fs")
	if text, _ := os.ReadFile(path); !strings.Contains(string(text), "active_groups") {
		t.Errorf("tool-guardian's state is gone: %s", text)
	}
	if err := os.WriteFile(path, []byte("notes"), 0o600); err != nil {
		t.Fatal(err)
	}
	if Memory(path).Remember(nil) == nil {
		t.Error("another file was overwritten")
	}
}
