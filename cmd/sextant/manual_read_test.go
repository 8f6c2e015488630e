package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// page is what can be checked of a page of the manual.
type page struct {
	path           string
	blocks         []block
	spans          []string // of code, in the prose
	links, anchors []string
}

type block struct{ language, text string }

var notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)

func manual(t *testing.T) (pages []page) {
	t.Helper()
	for _, pattern := range []string{"../../*.md", "../../docs/*.md", "../../docs/*/*.md"} {
		paths, _ := filepath.Glob(filepath.FromSlash(pattern)) // the pattern is well formed
		for _, path := range paths {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			p := page{path: path}
			p.read(goldmark.DefaultParser().Parse(text.NewReader(source)), source)
			pages = append(pages, p)
		}
	}
	return pages
}

func (p *page) read(node ast.Node, source []byte) {
	switch n := node.(type) {
	case *ast.FencedCodeBlock:
		p.blocks = append(p.blocks, block{string(n.Language(source)), string(n.Lines().Value(source))})
	case *ast.CodeBlock:
		p.blocks = append(p.blocks, block{"", string(n.Lines().Value(source))})
	case *ast.CodeSpan:
		var span []string
		for line := n.FirstChild(); line != nil; line = line.NextSibling() {
			span = append(span, strings.TrimSpace(string(line.(*ast.Text).Value(source))))
		}
		p.spans = append(p.spans, strings.Join(span, " "))
	case *ast.Link:
		p.links = append(p.links, string(n.Destination))
	case *ast.Image:
		p.links = append(p.links, string(n.Destination))
	case *ast.Heading: // as GitHub names it
		title := notInAnchor.ReplaceAllString(strings.ToLower(string(n.Lines().Value(source))), "")
		p.anchors = append(p.anchors, strings.ReplaceAll(title, " ", "-"))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		p.read(child, source)
	}
}

// example is one use of sextant.
type example struct {
	args    []string
	output  string // that the page shows
	inProse bool
	whole   bool // it is in a shell block, and could be pasted
}

func (p *page) examples() (all []example) {
	for _, span := range p.spans {
		for _, args := range commandsIn(span) {
			all = append(all, example{args: args, inProse: true})
		}
	}
	for _, b := range p.blocks {
		scripts := []string{b.text}
		switch b.language {
		case "console":
			scripts = strings.Split("\n"+b.text, "\n$ ")
		case "yaml": // a workflow
			scripts = []string{strings.ReplaceAll(b.text, "run: ", "\n")}
		case "sh", "":
		default:
			continue
		}
		for _, script := range scripts {
			var output string
			if b.language == "console" {
				script, output, _ = strings.Cut(script, "\n")
			}
			for _, args := range commandsIn(script) {
				all = append(all, example{args: args, output: output, whole: b.language == "sh" || b.language == "console"})
			}
		}
	}
	return all
}

var shellToken = regexp.MustCompile(`#.*|[\n;<>]|[&|]+|(?:'[^']*'|"[^"]*"|[^\s;&|<>'"])+`)

// commandsIn returns the arguments of each command of a script that is sextant.
func commandsIn(script string) (commands [][]string) {
	var words []string
	for _, token := range shellToken.FindAllString(strings.ReplaceAll(script, "\\\n", " ")+"\n", -1) {
		if !strings.ContainsAny(token[:1], "#\n;<>&|") {
			if quote := token[:1]; quote == "'" || quote == `"` {
				token = strings.Trim(token, quote)
			}
			words = append(words, token)
			continue
		}
		words = words[max(0, slices.IndexFunc(words, func(word string) bool { return word != "$" && !strings.Contains(word, "=") })):]
		if len(words) > 1 && strings.TrimPrefix(words[0], "bin/") == "sextant" {
			commands = append(commands, words[1:])
		}
		words = nil
	}
	return commands
}
