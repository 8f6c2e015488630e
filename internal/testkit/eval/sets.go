// Package eval holds the data sets and measures by which search is judged. Its
// tests, which `make eval` runs, print each figure and fail if one has slipped.
package eval

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/testkit"
)

// Set is a graph, and questions about it.
type Set struct {
	Name      string
	Records   graph.Records
	Questions []Question
}

// Question is a query with the URNs that answer it.
type Question struct {
	Query    string
	Relevant []string
}

// Graph builds the set's graph.
func (s Set) Graph() *graph.Graph {
	return graph.New(graph.Rules{}).With(time.Unix(0, 0), graph.Batch{Origin: s.Name, Records: s.Records})
}

// Tools loads metatool or livemcp, with each tool as the gateway would write it.
func Tools(t testing.TB, name string) Set {
	type tool struct {
		Server, Name, Description string
		InputSchema               json.RawMessage
	}
	s := Set{Name: name, Questions: questions(t, name, "tool:")}
	for _, tool := range decode[tool](t, read(t, name, "tools.jsonl")) {
		s.Records.Entities = append(s.Records.Entities, graph.Entity{
			URN: "tool:" + tool.Server + ":" + tool.Name, Type: "tool", Name: tool.Name, Description: tool.Description, Source: "mcp",
			Properties: graph.NewProperties(map[string]any{"server": tool.Server, "input_schema": tool.InputSchema}),
		})
	}
	return s
}

// Spider loads the tables of 166 databases, and questions that need some of them.
func Spider(t testing.TB) Set {
	return Set{Name: "spider", Records: records(t, read(t, "spider", "catalogue.jsonl")), Questions: questions(t, "spider", "")}
}

// Catalogue generates a data platform of n entities.
func Catalogue(t testing.TB, n int) Set {
	lines, err := exec.Command(testkit.Program(t, "python3"), testkit.Shared(t, "tools", "gen_graph.py"), strconv.Itoa(n), "1").Output()
	check(t, err)
	return Set{Name: "catalogue", Records: records(t, lines)}
}

func questions(t testing.TB, name, prefix string) []Question {
	all := decode[Question](t, read(t, name, "queries.jsonl"))
	for _, q := range all {
		for i := range q.Relevant {
			q.Relevant[i] = prefix + q.Relevant[i]
		}
	}
	return all
}

func records(t testing.TB, lines []byte) (r graph.Records) {
	for line := range bytes.Lines(lines) {
		switch decode[struct{ Kind string }](t, line)[0].Kind {
		case "entity":
			r.Entities = append(r.Entities, decode[graph.Entity](t, line)...)
		case "edge":
			r.Edges = append(r.Edges, decode[graph.Edge](t, line)...)
		default:
			r.Documents = append(r.Documents, decode[graph.Document](t, line)...)
		}
	}
	return r
}

func read(t testing.TB, set, file string) []byte {
	data, err := os.ReadFile(testkit.Shared(t, "data", "retrieval", set, file))
	check(t, err)
	return data
}

func decode[T any](t testing.TB, lines []byte) (all []T) {
	for line := range bytes.Lines(lines) {
		var value T
		check(t, json.Unmarshal(line, &value))
		all = append(all, value)
	}
	return all
}

func check(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}
