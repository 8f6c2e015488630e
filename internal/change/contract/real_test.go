package contract_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/contract"
	"github.com/sextant/sextant/internal/testkit"
)

func filesystemTools(t *testing.T, module string) (tools []contract.Tool) {
	t.Helper()
	server := exec.CommandContext(t.Context(), testkit.Program(t, "node"), testkit.Node(t, module, "dist", "index.js"), t.TempDir())
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	must(t, err)
	defer session.Close()
	list, err := session.ListTools(t.Context(), nil)
	must(t, err)
	text, err := json.Marshal(list.Tools)
	must(t, err)
	must(t, json.Unmarshal(text, &tools))
	return tools
}

// The findings were read off the two lists, of versions 2025.3.28 and 2026.8.31.
func TestTwoVersionsOfTheFilesystemServer(t *testing.T) {
	old, current := filesystemTools(t, "server-filesystem-2025"), filesystemTools(t, "@modelcontextprotocol/server-filesystem")
	changes := contract.Tools(old, current)
	told := func(text string, tools ...string) {
		t.Helper()
		var got []string
		changes = slices.DeleteFunc(changes, func(c contract.Change) bool {
			if c.String() == text {
				got = append(got, c.Subject)
			}
			return c.String() == text
		})
		if slices.Sort(tools); !slices.Equal(got, tools) {
			t.Errorf("%s: got %v, want %v", text, got, tools)
		}
	}
	readers := []string{"directory_tree", "get_file_info", "list_directory", "read_file", "read_multiple_files", "search_files"}
	closed := append([]string{"create_directory", "edit_file", "move_file", "write_file"}, readers...)
	all := append([]string{"list_allowed_directories"}, closed...)

	told("parameter `paths` has its minItems set to `1` (breaking)", "read_multiple_files")
	told("tool added", "list_directory_with_sizes", "read_media_file", "read_text_file")
	told("parameter `head` added", "read_file")
	told("parameter `tail` added", "read_file")
	told("parameter `excludePatterns` added", "directory_tree")
	told("parameter `paths` has its description added", "read_multiple_files")
	told("parameter `edits[]` now allows keys that it does not name", "edit_file")
	told("input now allows keys that it does not name", closed...)
	told("description changed", "list_allowed_directories", "read_file", "search_files")
	told("is now marked read-only", append(readers, "list_allowed_directories")...)
	told("is now marked additive", "create_directory")
	told("is now marked safe to repeat", "create_directory", "write_file")
	told("is no longer taken to reach the outside world", all...)
	told("output schema added", all...)
	told("title added", all...)
	expect(t, "other findings", changes, true, nil)

	back := slices.DeleteFunc(contract.Tools(current, old), func(c contract.Change) bool {
		return !strings.HasPrefix(c.Subject, "read_") || c.Verdict == contract.Safe
	})
	expect(t, "going back", back, true, []string{
		"read_file breaks tool-writes", "read_file breaks parameter-narrowed", "read_file breaks parameter-removed head",
		"read_file breaks parameter-removed tail", "read_file breaks output-removed", "read_media_file breaks tool-removed",
		"read_multiple_files breaks tool-writes", "read_multiple_files breaks parameter-narrowed", "read_multiple_files breaks output-removed",
		"read_text_file breaks tool-removed",
	})
}

// twilio returns a large real description, and the same with an account's name renamed.
func twilio(t testing.TB) (was, now []graph.Entity) {
	text, err := os.ReadFile(testkit.Shared(t, "data", "openapi", "twilio-large", "twilio_api_v2010.json"))
	must(t, err)
	body := string(text)
	return imported(t, text, nil), imported(t, json.RawMessage(strings.Replace(body, `"friendly_name"`, `"friendlyName"`, 1)), nil)
}

func TestALargeDescription(t *testing.T) {
	was, now := twilio(t)
	expect(t, "unchanged", contract.API(was, was), true, nil)
	changes := contract.API(was, now)
	for i := range changes {
		_, changes[i].Subject, _ = strings.Cut(changes[i].Subject, "/")
	}
	expect(t, "renamed", changes, true, []string{
		"CreateAccount breaks field-renamed friendly_name friendlyName", "FetchAccount breaks field-renamed friendly_name friendlyName",
		"ListAccount breaks field-renamed accounts[].friendly_name accounts[].friendlyName", "UpdateAccount breaks field-renamed friendly_name friendlyName",
	})
}

func BenchmarkAPI(b *testing.B) {
	was, now := twilio(b)
	for b.Loop() {
		contract.API(was, now)
	}
}
