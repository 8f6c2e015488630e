package ingest_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
	"github.com/sextant/sextant/internal/testkit"
)

func TestIgnoredFilesAreThoseThatGitIgnores(t *testing.T) {
	program := testkit.Program(t, "git")
	for _, rules := range []string{
		"*\n!*/\n!keep.jsonl",
		"a*.jsonl\n!docs/",
		"docs/**\n!docs/keep.jsonl",
		"/*\n!/docs\n/docs/*\n!/docs/old\n!keep.jsonl",
		"[!ak]*.jsonl",
		"**/old/a.jsonl",
		"docs/**/a.jsonl",
		"**/docs/**/old/",
		"docs/**.jsonl",
		"{a,b}.jsonl",
		"a.jsonl/\nold/  \n\\#c.jsonl\n[b.jsonl",
		"docs/*/",
	} {
		t.Run(rules, func(t *testing.T) {
			tree := ingesttest.Files{".gitignore": rules, "src/.gitignore": "/b.jsonl\n!old/keep.jsonl"}
			for _, folder := range []string{"", "docs/", "docs/old/", "docs/old/x/old/", "src/", "src/old/", "src/docs/"} {
				for _, name := range []string{"a", "b", "keep", "{a,b}", "#c"} {
					tree[folder+name+".jsonl"] = ingesttest.OneEntity
				}
			}
			dir := tree.Dir(t)
			git := func(args ...string) string {
				cmd := exec.CommandContext(t.Context(), program, append([]string{"-C", dir, "-c", "core.excludesFile=" + os.DevNull}, args...)...)
				out, err := cmd.Output()
				ingesttest.Must(t, err)
				return string(out)
			}
			git("init", "--quiet")
			want := strings.Fields(git("ls-files", "--others", "--exclude-standard", "*.jsonl"))
			var got []string
			for _, imp := range ingesttest.NewWorld(t).ImportFiles(tree).Imports {
				got = append(got, strings.TrimPrefix(imp.Path, "repo/"))
			}
			slices.Sort(got)
			ingesttest.WantList(t, "imported", got, want...)
		})
	}
}
