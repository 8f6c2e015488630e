package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant/sextant/internal/testkit"
)

func verdictsOf(r *Report) (all []string) {
	for _, f := range r.Findings {
		all = append(all, fmt.Sprint(f.Verdict, " ", f.Kind, " ", f.Name, " ", f.Part))
	}
	return all
}

// These scenarios are laid out as those of [TestScenarios], and need the text of their code.
func TestInterfaces(t *testing.T) {
	names, err := filepath.Glob(filepath.Join(testkit.Root(), "internal", "change", "check", "testdata", "interfaces", "*.txtar"))
	must(t, err)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			must(t, err)
			versions, want := map[string]files{"base": {}, "new": {}}, &archive.Files[len(archive.Files)-1]
			for _, f := range archive.Files[:len(archive.Files)-1] {
				version, file, _ := strings.Cut(f.Name, "/")
				versions[version][file] = string(f.Data)
			}
			dir, base := t.TempDir(), t.TempDir()
			testkit.WriteFiles(t, base, versions["base"])
			testkit.Commit(t, dir, "Start", versions["base"])
			testkit.WriteFiles(t, dir, versions["new"])
			report := run(t, Request{Paths: []string{dir}, Bases: []string{"main..."}})
			if diff := cmp.Diff(verdictsOf(report), verdictsOf(run(t, Request{Paths: []string{dir}, Bases: []string{base}}))); diff != "" {
				t.Errorf("against a folder:\n%s", diff)
			}
			report.Base = ""
			got := strings.ReplaceAll(report.Text(), report.Repository, "here") // which is named after its first commit
			if *update {
				want.Data = []byte(got)
				must(t, os.WriteFile(name, txtar.Format(archive), 0o600))
			} else if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestARenamedFieldIsNotSafeWhereNoCodeWasSearched(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, ".", files{"base/a.proto": "message A { string was = 1; }", "new/a.proto": "message A { string now = 1; }"})
	if got := verdictsOf(checked(t, baseOf(t, "base"), "new", "base")); len(got) != 1 || got[0] != "risky field-renamed A was" {
		t.Error(got)
	}
}
