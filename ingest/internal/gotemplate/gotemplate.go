// Package gotemplate renders Helm's templates: Go's text/template, with those of
// Helm's functions that shape names and settings. None of them reaches a file,
// the environment or the network, and the work and the output are bounded.
package gotemplate

import (
	"errors"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/sextant/sextant/ingest/internal/tree"
)

// The limits on one set of templates.
const (
	maxSteps = 200_000 // rounds of loops, and templates entered
	maxBytes = 8 << 20 // of one text
	maxDepth = 50
)

var errLimit = errors.New("the templates take more work than the limit allows")

// Set is templates that may include each other.
type Set struct {
	root         *template.Template
	steps, depth int
	step         parse.Node
}

// New returns an empty set.
func New() *Set {
	s := &Set{}
	s.root = template.New("").Option("missingkey=zero").Funcs(functions()).Funcs(template.FuncMap{
		"include": s.include,
		"tpl": func(text string, data any) (string, error) {
			if !strings.Contains(text, "{{") {
				return text, nil
			}
			name := "tpl " + strconv.Itoa(s.steps)
			if err := s.Add(name, text); err != nil {
				return "", err
			}
			return s.Render(name, data)
		},
		"step": func() (string, error) {
			if s.steps++; s.steps > maxSteps {
				return "", errLimit
			}
			return "", nil
		},
	})
	s.step = template.Must(s.root.New("step").Parse("{{step}}")).Root.Nodes[0]
	return s
}

// Add parses a file. A function that is not known is a fault only if it is called.
func (s *Set) Add(name, text string) error {
	t, trees := parse.New(name), map[string]*parse.Tree{}
	t.Mode = parse.SkipFuncCheck
	if _, err := t.Parse(text, "", "", trees); err != nil {
		return err
	}
	for name, t := range trees {
		s.count(t.Root, true)
		if _, err := s.root.AddParseTree(name, t); err != nil {
			return err
		}
	}
	return nil
}

// count has each template and each round of a loop take a step, since text/template has no limit of its own.
func (s *Set) count(list *parse.ListNode, repeats bool) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch n := node.(type) {
		case *parse.IfNode:
			branch = &n.BranchNode
		case *parse.WithNode:
			branch = &n.BranchNode
		case *parse.RangeNode:
			branch = &n.BranchNode
		default:
			continue
		}
		s.count(branch.List, branch.NodeType == parse.NodeRange)
		s.count(branch.ElseList, false)
	}
	if repeats {
		list.Nodes = append([]parse.Node{s.step}, list.Nodes...)
	}
}

// Render returns the text of a template.
func (s *Set) Render(name string, data any) (string, error) {
	if s.depth++; s.depth > maxDepth {
		s.depth--
		return "", errLimit
	}
	defer func() { s.depth-- }()
	var out bounded
	err := s.root.ExecuteTemplate(&out, name, data)
	return strings.ReplaceAll(out.text.String(), "<no value>", ""), err
}

// include gives nothing for a template of another chart, which mostly writes labels.
func (s *Set) include(name string, data any) (string, error) {
	if s.root.Lookup(name) == nil && !strings.HasSuffix(strings.ToLower(name), "name") {
		return "", nil
	}
	return s.Render(name, data)
}

type bounded struct{ text strings.Builder }

func (b *bounded) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxBytes {
		return 0, errLimit
	}
	return b.text.Write(p)
}

// Value returns YAML as templates see it.
func Value(n *tree.Node) any {
	switch {
	case n.Is(tree.Map):
		members := map[string]any{}
		for key, value := range n.Members() {
			members[key] = Value(value)
		}
		return members
	case n.Is(tree.List):
		items := []any{}
		for _, item := range n.Values {
			items = append(items, Value(item))
		}
		return items
	case n.Is(tree.Literal):
		if number, err := strconv.Atoi(n.Value); err == nil {
			return number
		} else if is, err := strconv.ParseBool(n.Value); err == nil {
			return is
		}
	case !n.Is(tree.String):
		return nil
	}
	return n.Value
}

// Everything stands for a cluster that has every API, and for a chart whose files are empty.
type Everything struct{}

// Has reports that the cluster has an API.
func (Everything) Has(string) bool { return true }

// Get returns the text of a file.
func (Everything) Get(string) string { return "" }
