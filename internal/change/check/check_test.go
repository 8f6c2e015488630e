package check

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the scenarios' reports")

// checked judges a path as a server would, with the proposal sent as JSON.
func checked(t testing.TB, g *graph.Graph, path string, bases ...string) *Report {
	t.Helper()
	var p, sent Proposal
	must(t, p.Read(t.Context(), path, ingest.Options{Graph: g}))
	p.Replaces(bases)
	text, err := json.Marshal(p)
	must(t, err)
	must(t, json.Unmarshal(text, &sent))
	must(t, sent.Valid())
	return judged(t, g, &sent)
}

func judged(t testing.TB, g *graph.Graph, p *Proposal) *Report {
	t.Helper()
	r, err := Judge(t.Context(), g, p)
	must(t, err)
	return r
}

// Each scenario has the files of base/, those of new/ that differ, and the report. An empty file is deleted.
func TestScenarios(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testkit.Root(), "internal", "change", "check", "testdata", "scenarios", "*.txtar"))
	must(t, err)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			must(t, err)
			t.Chdir(t.TempDir())
			want := &archive.Files[len(archive.Files)-1]
			for _, f := range archive.Files[:len(archive.Files)-1] {
				if name, ok := strings.CutPrefix(f.Name, "base/"); ok {
					write(t, ".", map[string]string{f.Name: string(f.Data), "new/" + name: string(f.Data)})
				} else if len(f.Data) == 0 {
					must(t, os.Remove(f.Name))
				} else {
					write(t, ".", map[string]string{f.Name: string(f.Data)})
				}
			}
			base := baseOf(t, "base")
			got := checked(t, base, "new", "base").Text()
			if stored := checked(t, base, "new").Text(); stored != got {
				t.Errorf("not knowing where the base was changes the report:\n%s", stored)
			}
			if *update {
				want.Data = []byte(got)
				must(t, os.WriteFile(file, txtar.Format(archive), 0o600))
			} else if diff := cmp.Diff(string(want.Data), filepath.ToSlash(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPublicProjectsInAnotherSchemaGiveNoFinding(t *testing.T) {
	for _, project := range []string{"jaffle-v10", "jaffle-v12-dbt1.12", "bouncer-core1.12"} {
		from, to := testkit.Shared(t, "data", "dbt", project), t.TempDir()
		text, err := os.ReadFile(filepath.Join(from, "manifest.json"))
		must(t, err)
		moved := strings.NewReplacer(`"main"`, `"pr_7"`, `\"main\"`, `\"pr_7\"`).Replace(string(text))
		if moved == string(text) {
			t.Errorf("%s has no schema main", project)
		}
		write(t, to, map[string]string{"manifest.json": moved}) // and no catalog
		if r := checked(t, baseOf(t, from), to); len(r.Findings) > 0 || !r.Passed {
			t.Errorf("%s:\n%s", project, r.Text())
		}
	}
}

func TestNothingToCompareWithIsNoPass(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, map[string]string{"a/schema.sql": "create table t (a int);", "b/notes.md": "# Notes", "c/dbt_project.yml": "name: c"})
	for _, path := range []string{"a", "b", "c"} {
		r := checked(t, graph.New(graph.Rules{}), filepath.Join(dir, path))
		if r.Passed || len(r.Findings) != 1 || r.Findings[0].Verdict != Unjudged {
			t.Errorf("%s:\n%s", path, r.Text())
		}
	}
}

func TestPolicy(t *testing.T) {
	for _, c := range []struct {
		verdict Verdict
		policy  Policy
		passes  bool
	}{
		{Breaking, Policy{}, false}, {Unjudged, Policy{FailOn: "breaking"}, false}, {Risky, Policy{}, true},
		{Risky, Policy{FailOn: "risky"}, false}, {Safe, Policy{FailOn: "risky"}, true}, {Safe, Policy{FailOn: "any"}, false},
		{Breaking, Policy{FailOn: "never"}, true},
		{Breaking, Policy{Allow: []string{"FS:read#path"}}, true}, {Breaking, Policy{Allow: []string{"fs:read"}}, false},
		{Breaking, Policy{Allow: []string{"tool:fs:*  parameter-removed"}}, true}, {Breaking, Policy{Allow: []string{"* tool-removed", "", "("}}, false},
	} {
		r := Report{Findings: []Finding{{URN: "tool:fs:read", Name: "fs:read", Part: "path", Kind: "parameter-removed", Verdict: c.verdict}}}
		if r.Decide(c.policy); r.Passed != c.passes {
			t.Errorf("%s under %+v: passed is %v", c.verdict, c.policy, r.Passed)
		}
	}
}

func TestTypesThatHoldOthers(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"bigint", "INT"}: true, {"int4", "integer"}: true, {"int", "bigint"}: false, {"text", "int"}: false,
		{"text", "varchar(20)"}: true, {"varchar(20)", "text"}: false, {"character varying(30)", "VARCHAR (20)"}: true,
		{"numeric(12,2)", "decimal(10, 2)"}: true, {"numeric(10,4)", "numeric(10,2)"}: false, {"numeric(4)", "int"}: false,
		{"timestamp", "date"}: true, {"date", "timestamp"}: false, {"uuid", "UUID"}: true, {"int[]", "int"}: false,
	} {
		if got := parseType(pair[0]).holds(parseType(pair[1])); got != want {
			t.Errorf("%s holds %s: %v", pair[0], pair[1], got)
		}
	}
}

func TestCommentIsBoundedAndInert(t *testing.T) {
	r := Report{}
	for range 2000 {
		r.Findings = append(r.Findings, Finding{URN: "a`b", Verdict: Breaking, Change: "<img src=x> [a](b) @team data@example.com `<kept>` `<open\n# heading"})
	}
	text := r.Markdown()
	if len(text) > 65_000 || !strings.Contains(text, "2,000 breaking") || !strings.Contains(text, "Left out for length") || !strings.Contains(text, "`<kept>`") || !strings.Contains(text, "data@example.com") {
		t.Errorf("%d bytes: %.400s", len(text), text)
	}
	for _, active := range []string{"<img", " [a]", "@team", "<open", "\n# heading"} {
		if strings.Contains(text, active) {
			t.Errorf("%q is left in %.400s", active, text)
		}
	}
}

// BenchmarkCheck is the work of `sextant check --base` on a large project in which a column that many read is renamed.
func BenchmarkCheck(b *testing.B) {
	from, to := testkit.Shared(b, "data", "dbt", "fivetran-ad-reporting-v7"), b.TempDir()
	text, err := os.ReadFile(filepath.Join(from, "manifest.json"))
	must(b, err)
	write(b, to, map[string]string{"manifest.json": strings.ReplaceAll(string(text), " id as campaign_id", " id as campaign_key")})
	for b.Loop() {
		var p Proposal
		base := baseOf(b, from)
		must(b, p.Read(b.Context(), to, ingest.Options{Graph: base}))
		if !strings.Contains(judged(b, base, &p).Text(), "renamed to `campaign_key`") {
			b.Fatal("the renames were not found")
		}
	}
}
