package sqlflow

import (
	"regexp"
	"strings"
	"sync"
)

// Unknown stands in SQL for text that is filled in when it runs. No name that holds it reaches the graph.
const Unknown = "__filled_in__"

// mostVariants bounds the branches of one condition that are read.
const mostVariants = 8

var (
	tags = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)\{#\s.*?#\}|\{%.*?%\}|\{\{.*?\}\}|\$\{[\w.:-]+\}|\{[A-Za-z_][\w.]*\}`)
	})
	setting = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^set (\w+) ?= ?(?:'([^'\\]*)'|"([^"\\]*)")$`) })
)

// variants returns the SQL that a light template of Jinja, Liquid, the shell or Python may become, each line where it was.
// The first text takes the first branch of every condition, the next the second, and so on. A loop runs once.
// A placeholder becomes its value, if that is given or set to a string, and else [Unknown].
func variants(template string, values map[string]string) []string {
	found := tags().FindAllStringIndex(template, -1)
	if len(found) == 0 {
		return []string{template}
	}
	var all []string
	for n, branches := 0, 1; n < min(branches, mostVariants); n++ {
		f := filler{given: values, set: map[string]string{}, wanted: n}
		done := 0
		for _, at := range found {
			f.text(template[done:at[0]])
			f.tag(template[at[0]:at[1]])
			done = at[1]
		}
		f.text(template[done:])
		all, branches = append(all, f.String()), f.branches
	}
	return all
}

type filler struct {
	strings.Builder
	given, set map[string]string
	wanted     int   // the branch to take
	branches   int   // the most that one condition has
	open       []int // the branch that each open condition is in, or a mark
	hiding     int   // how many of them leave out their text
}

// The marks of open blocks that are no numbered branch.
const (
	shown  = -1
	hidden = -2
)

func (f *filler) hides(branch int) bool { return branch != shown && branch != f.wanted }

func (f *filler) push(branch int) {
	if f.open = append(f.open, branch); f.hides(branch) {
		f.hiding++
	}
}

func (f *filler) pop() int {
	if len(f.open) == 0 {
		return shown
	}
	branch := f.open[len(f.open)-1]
	if f.open = f.open[:len(f.open)-1]; f.hides(branch) {
		f.hiding--
	}
	return branch
}

func (f *filler) text(s string) {
	if f.hiding > 0 {
		s = strings.Repeat("\n", strings.Count(s, "\n"))
	}
	f.WriteString(s)
}

func (f *filler) tag(tag string) {
	inside := strings.Join(strings.Fields(strings.Trim(tag, "${}%#-+")), " ")
	switch {
	case strings.HasPrefix(tag, "{%"):
		f.statement(inside)
	case strings.HasPrefix(tag, "{#"):
	default:
		value, ok := f.set[inside]
		if !ok {
			value, ok = f.given[inside]
		}
		if !ok || strings.Contains(value, "\n") || len(value) > 200 {
			value = Unknown
		}
		f.text(value)
	}
	f.WriteString(strings.Repeat("\n", strings.Count(tag, "\n")))
}

func (f *filler) statement(text string) {
	switch word, rest, _ := strings.Cut(text, " "); word {
	case "if", "unless":
		if strings.Contains(rest, "loop.") { // it only puts a comma or a UNION between rounds
			f.push(hidden)
		} else {
			f.push(0)
		}
	case "elif", "elsif", "else":
		switch branch := f.pop(); {
		case branch == hidden:
			f.push(shown)
		case branch == shown:
			f.push(hidden)
		case word == "else" && branch < f.wanted:
			f.push(f.wanted)
		default:
			f.push(branch + 1)
			f.branches = max(f.branches, branch+2)
		}
	case "for":
		f.push(shown)
	case "macro", "comment":
		f.push(hidden)
	case "set":
		name, _, assigns := strings.Cut(rest, "=")
		if m := setting().FindStringSubmatch(text); m != nil && f.hiding == 0 {
			f.set[m[1]] = m[2] + m[3]
		} else if f.hiding == 0 {
			delete(f.set, strings.TrimSpace(name))
		}
		if !assigns {
			f.push(hidden)
		}
	case "endif", "endunless", "endfor", "endmacro", "endcomment", "endset":
		f.pop()
	case "parameter", "date_start", "date_end", "include", "incrementcondition":
		f.text(Unknown + " ")
	}
}
