package check

import (
	"bufio"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/testkit"
)

var (
	mutationCount = flag.Int("mutations", 3, "how many changes TestMutationsAgreeWithDBT makes")
	mutationSeed  = flag.Uint64("seed", 1, "the seed of its choice")
)

// mutation is one change to a project, as the files that it rewrites.
type mutation struct {
	verb, table, column string
	files               map[string]string
}

var outputLine = regexp.MustCompile(`(?m)^(.* as )(\w+), -- out\n`)

// mutations lists, for every column, its drop, its rename, and a rename that its readers follow.
func mutations(files map[string]string) (all []mutation) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text, table := files[name], strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
		add := func(verb, column, changed string) {
			all = append(all, mutation{verb, table, column, map[string]string{name: changed}})
		}
		for _, m := range outputLine.FindAllStringSubmatch(text, -1) {
			add("drop", m[2], strings.Replace(text, m[0], "", 1))
			add("rename", m[2], strings.Replace(text, m[0], m[1]+m[2]+"_new,\n", 1))
			everywhere, word := map[string]string{}, regexp.MustCompile(`\b`+m[2]+`\b`)
			for other, text := range files {
				if changed := word.ReplaceAllString(text, m[2]+"_new"); changed != text && other != "dbt_project.yml" {
					everywhere[other] = changed
				}
			}
			all = append(all, mutation{"rename everywhere", table, m[2], everywhere})
		}
		if filepath.Ext(name) == ".csv" {
			rows := strings.Fields(text)
			for i, column := range strings.Split(rows[0], ",") {
				var dropped strings.Builder
				for _, row := range rows {
					dropped.WriteString(strings.Join(slices.Delete(strings.Split(row, ","), i, i+1), ",") + "\n")
				}
				add("drop", column, dropped.String())
				add("rename", column, strings.Replace(text, column, column+"_new", 1))
			}
		}
	}
	return all
}

// startDBT returns a function that runs dbt in a folder and reports whether it succeeded.
func startDBT(t *testing.T, dir string) func(args string) bool {
	script, err := filepath.Abs(filepath.Join("testdata", "run_dbt.py"))
	must(t, err)
	cmd := exec.Command(testkit.Python(t, "python"), "-B", script)
	var log strings.Builder
	cmd.Dir, cmd.Stderr = dir, &log
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		in.Close()
		if err := cmd.Wait(); err != nil || t.Failed() {
			t.Logf("dbt: %v\n%s", err, &log)
		}
	})
	answers := bufio.NewScanner(out)
	return func(args string) bool {
		if fmt.Fprintln(in, args); !answers.Scan() {
			t.Fatalf("dbt ended during %s", args)
		}
		return answers.Text() == "ok"
	}
}

// TestMutationsAgreeWithDBT changes a project's columns, judges that from the
// source alone, and holds the verdict to what `dbt build` then does.
func TestMutationsAgreeWithDBT(t *testing.T) {
	archive, err := txtar.ParseFile(filepath.Join("testdata", "market.txtar"))
	must(t, err)
	dir, files := t.TempDir(), map[string]string{}
	for _, f := range archive.Files {
		files[f.Name] = string(f.Data)
	}
	write(t, dir, files)
	dbt, base := startDBT(t, dir), baseOf(t, dir)
	if !dbt("build") {
		t.Fatal("the project does not build as it is")
	}
	judge := func() *Report {
		must(t, os.RemoveAll(filepath.Join(dir, "target")))
		var p Proposal
		must(t, p.Read(t.Context(), dir, ingest.Options{Graph: base}))
		return judged(t, base, &p)
	}
	if r := judge(); len(r.Findings) > 0 {
		t.Errorf("no change gives findings:\n%s", r.Text())
	}

	all := mutations(files)
	rand.New(rand.NewPCG(*mutationSeed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	var broken, sound, missed, doubted, falseAlarms, unjudged int
	for _, m := range all[:min(len(all), *mutationCount)] {
		write(t, dir, m.files)
		r := judge()
		builds := dbt("build --target pr --full-refresh")
		breaks := slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Breaking })
		t.Logf("%s %s#%s: dbt builds: %v; %s", m.verb, m.table, m.column, builds, r.Headline())
		if builds {
			sound++
		} else {
			broken++
		}
		switch {
		case !builds && !breaks && slices.ContainsFunc(r.Findings, doubtsSource):
			doubted++
		case !builds && !breaks:
			missed++
			t.Errorf("a break was missed:\n%s", r.Text())
		case builds && !r.Passed && !slices.ContainsFunc(r.Findings, failsWithinDBT):
			unjudged++
		case builds && (!r.Passed || slices.ContainsFunc(r.Findings, doubtsSource)):
			falseAlarms++
			t.Logf("a false alarm:\n%s", r.Text())
		}
		// Impact has to foresee from the base alone those who would name a column that is gone.
		if named := foreseen(base, m); m.verb != "rename everywhere" && named && builds {
			t.Errorf("impact foresees a break that does not come")
		}
		write(t, dir, files)
	}
	t.Logf("%d break dbt, of which %d were missed and %d only called risky; %d do not, of which %d raised an alarm and %d may have readers outside dbt",
		broken, missed, doubted, sound, falseAlarms, unjudged)
	if falseAlarms*20 > sound {
		t.Errorf("over 5%% of the sound changes raised an alarm")
	}
}

// doubtsSource is the most that can be said of a source's column, since only the warehouse lists those.
func doubtsSource(f Finding) bool {
	return f.Verdict == Risky && strings.HasPrefix(f.Name, "stg_") && strings.Contains(f.Change, "that table's columns are not known")
}

// failsWithinDBT reports whether a finding fails the check for a reason that `dbt build` can
// refute. It cannot say who reads a column under the dashboard, or one that the contract promised.
func failsWithinDBT(f Finding) bool {
	outside := strings.HasPrefix(f.Name, "daily_sales#") || strings.HasPrefix(f.Name, "regions#")
	return f.Verdict == Breaking || f.Verdict == Unjudged && !outside
}

func foreseen(g *graph.Graph, m mutation) bool {
	table := max(g.Lookup("model.market."+m.table), g.Lookup("seed.market."+m.table))
	return reaches(impact.ColumnUsers(g, g.Column(table, m.column), nil), impact.Direct)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func baseOf(t testing.TB, path string) *graph.Graph {
	t.Helper()
	var p Proposal
	g, err := p.ReadBase(t.Context(), path, ingest.Options{Graph: graph.New(graph.Rules{})})
	if err != nil || len(p.Gaps) > 0 {
		t.Fatal(err, p.Gaps)
	}
	return g
}
