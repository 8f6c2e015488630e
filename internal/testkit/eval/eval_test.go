package eval_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/testkit"
	"github.com/sextant/sextant/internal/testkit/eval"
	"github.com/sextant/sextant/search"
)

var enabled = flag.Bool("eval", false, "run the evaluation, which takes a few minutes")

// subject is a data set in a data folder, with every setting at its default.
type subject struct {
	eval.Set
	*testing.T
	catalog *catalog.Catalog
}

func load(t *testing.T, e search.Embedder, set eval.Set) subject {
	c, err := catalog.Open(t.Context(), catalog.Options{Dir: t.TempDir(), Search: search.Options{Embedder: e}})
	check(t, err)
	t.Cleanup(func() { check(t, c.Close()) })
	_, err = c.Commit(t.Context(), ingest.Import{Batch: graph.Batch{Origin: set.Name, Records: set.Records}})
	check(t, err)
	check(t, c.Embed(t.Context(), nil))
	return subject{set, t, c}
}

func dbt(t *testing.T, project string) eval.Set {
	result, err := ingest.Path(t.Context(), testkit.Shared(t, "data", "dbt", project), ingest.Options{})
	check(t, err)
	check(t, result.Imports[0].Err)
	return eval.Set{Name: project, Records: result.Imports[0].Batch.Records}
}

func TestSearch(t *testing.T) {
	if !*enabled {
		t.Skip("run it with make eval")
	}
	e := eval.NewEmbedder(t, "retrieval")
	t.Run("metatool", func(t *testing.T) { load(t, e, eval.Tools(t, "metatool")).all(0.73, 0.70, 0.55) })
	t.Run("livemcp", func(t *testing.T) { load(t, e, eval.Tools(t, "livemcp")).all(0.43, 0.39, 0.385) })
	t.Run("spider", func(t *testing.T) {
		s := load(t, e, eval.Spider(t))
		s.assembled()
		s.all(0.88, 0.78, 0.85)
	})
	t.Run("catalogue", func(t *testing.T) { load(t, e, eval.Catalogue(t, 5000)).all() })
	for _, project := range []string{"jaffle-v12-dbt1.12", "fivetran-ad-reporting-v7"} {
		t.Run(project, func(t *testing.T) { load(t, e, dbt(t, project)).all() })
	}
}

// all takes, for a set that has questions, the least nDCG of each mode.
func (s subject) all(wantNDCG ...float64) {
	for i, mode := range []string{"hybrid", "semantic", "keyword"} {
		if len(s.Questions) > 0 {
			s.answers(mode, wantNDCG[i])
		}
		s.absences(mode)
		if mode != "semantic" {
			s.names(mode)
		}
	}
}

func (s subject) answers(mode string, wantNDCG float64) {
	var gain, refused float64
	for _, q := range s.Questions {
		ranked := s.find(mode, q.Query, 10)
		if gain += q.NDCG(ranked, 10); len(ranked) == 0 {
			refused++
		}
	}
	n, mayRefuse := float64(len(s.Questions)), 0.025
	if mode != "hybrid" {
		mayRefuse = 0.08
	}
	s.report(mode+": nDCG@10", gain/n, wantNDCG, 1)
	s.report(mode+": answerable queries refused", refused/n, 0, mayRefuse)
}

func (s subject) absences(mode string) {
	answered := func(queries []string) (share float64) {
		for _, text := range queries {
			if hits := s.find(mode, text, 1); len(hits) > 0 {
				share += 1 / float64(len(queries))
				s.explain("%q found %s", text, hits[0])
			}
		}
		return share
	}
	s.report(mode+": nonsense answered", answered(eval.Nonsense), 0, 0.11)
	s.report(mode+": absent subjects answered", answered(eval.Absent), 0, 0.26)
}

// names searches for a sample of the names that only one entity has.
func (s subject) names(mode string) {
	g, random := s.Graph(), rand.New(rand.NewPCG(1, 2))
	unique := slices.DeleteFunc(slices.SortedFunc(g.All(), g.Compare), func(id graph.ID) bool {
		return len(g.Named(g.Entity(id).Name)) != 1 || len(g.Entity(id).Name) < 4
	})
	random.Shuffle(len(unique), func(i, j int) { unique[i], unique[j] = unique[j], unique[i] })
	unique = unique[:min(len(unique), 200)]
	var first, near float64
	for _, id := range unique {
		e := g.Entity(id)
		if slices.Contains(s.find(mode, e.Name, 1), e.URN) {
			first++
		} else {
			s.explain("%q is not first", e.Name)
		}
		if text := typo(e.Name, random); slices.Contains(s.find(mode, text, 5), e.URN) {
			near++
		} else {
			s.explain("%q missed %s", text, e.URN)
		}
	}
	s.report(mode+": a unique name is first", first/float64(len(unique)), 1, 1)
	s.report(mode+": with a typo, in the top 5", near/float64(len(unique)), 0.95, 1)
}

// typo drops, adds, changes or swaps a character anywhere in a name.
func typo(name string, random *rand.Rand) string {
	r := []rune(name)
	i, letter := random.IntN(len(r)-1), 'a'+random.Int32N(26)
	switch random.IntN(4) {
	case 0:
		r = slices.Delete(r, i, i+1)
	case 1:
		r = slices.Insert(r, i, letter)
	case 2:
		r[i] = letter
	default:
		r[i], r[i+1] = r[i+1], r[i]
	}
	return string(r)
}

// assembled puts each question to assemble_context.
func (s subject) assembled() {
	tokenizer, err := assemble.NewTokenizer("")
	check(s.T, err)
	engine := query.New(s.catalog, tokenizer)
	tool := query.Questions[slices.IndexFunc(query.Questions, func(q query.Question) bool { return q.Tool == "assemble_context" })]
	var five, fifteen float64
	for _, q := range s.Questions {
		answer, err := engine.Ask(s.Context(), tool, map[string]any{"query": q.Query})
		check(s.T, err)
		body, err := answer.MarshalJSON()
		check(s.T, err)
		var decoded struct{ Entities []struct{ URN, Type string } }
		check(s.T, json.Unmarshal(body, &decoded))
		var tables []string
		for _, e := range decoded.Entities {
			if e.Type == "table" {
				tables = append(tables, e.URN)
			}
		}
		if q.Complete(tables, 15) == 0 {
			s.explain("MISSED %q", answer.Markdown())
		}
		five, fifteen = five+q.Complete(tables, 5), fifteen+q.Complete(tables, 15)
	}
	s.report("assemble_context: all tables in the first 5", five/float64(len(s.Questions)), 0.925, 1)
	s.report("assemble_context: all tables in the first 15", fifteen/float64(len(s.Questions)), 0.975, 1)
}

func (s subject) find(mode, text string, size int) (urns []string) {
	results, err := s.catalog.Search(s.Context(), search.Query{Text: text, Mode: mode, Size: size})
	check(s.T, err)
	if results.Degraded != "" {
		s.Fatal(results.Degraded)
	}
	for _, hit := range results.Hits {
		urns = append(urns, hit.URN)
	}
	return urns
}

func (s subject) explain(format string, args ...any) {
	if testing.Verbose() {
		fmt.Printf(strings.Repeat(" ", 28)+format+"\n", args...)
	}
}

func (s subject) report(measure string, got, least, most float64) {
	fmt.Printf("%-25s %-46s %.3f\n", s.Name, measure, got)
	if got < least || got > most {
		s.Errorf("%s is %.3f, and should be from %v to %v", measure, got, least, most)
	}
}

func check(t *testing.T, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}
