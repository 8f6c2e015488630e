package agents

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const negation = `(?i)\b(never|do not|don['’]t|must not|should not|avoid)\W+(ever\W+)?(use|call|run|invoke|using|calling)?`

var (
	heading = lazyregexp.New(`^ {0,3}(#{1,6})\s`)
	fence   = lazyregexp.New("^[\\s>]*(```|~~~)")
	bullet  = lazyregexp.New(`^\s*([-*+]|\d+[.)])\s`)

	forbids     = lazyregexp.New(negation + `[^\w.;]*(the\W+)?$`)
	forbidsList = lazyregexp.New(negation + `( these| the following)?( tools)?[:*\s]*$|(?i)^[#*\s]*(forbidden|denied|disallowed|prohibited)( mcp)? tools[:*\s]*$`)
	joins       = lazyregexp.New("^[`*\"',/ ]*(or|and|nor)?[`*\"' ]*$")
	// "Never call it without a limit" is advice on how to use it.
	qualifies = lazyregexp.New(`(?i)^[^.;]*\b(without|before|unless|until|with|if|when|twice|more|except|for|on)\b`)
	toolWord  = lazyregexp.New(`(?i)^(tools?|mcp)$`)
	argWord   = lazyregexp.New(`(?i)^(arg|argument|param|parameter|option)s?$`)
)

// nearby is how much text before or after a name is read for what is said of it.
const nearby = 120

// mentions finds the tools that a text tells an agent to use, and the arguments that it mentions beside them.
type mentions struct {
	*toolbox
	found findings

	fence string // what opened the block of code that it is in
	level int    // of the last heading
	lead  string // the end of the last line of prose, which may say that a list is of tools not to use
	// inScope holds the last line to name each tool of this section, and that section's level.
	inScope map[tool][2]int
}

func (b *toolbox) scan(text string, line int, found findings) {
	r := &mentions{toolbox: b, found: found, inScope: map[tool][2]int{}}
	for s := range strings.Lines(strings.ReplaceAll(text, `\_`, "_")) {
		r.structure(s)
		words := wordsOf(s, r.fence != "")
		r.arguments(s, words, r.mentions(s, line, words))
		if r.fence == "" && strings.TrimSpace(s) != "" && !bullet.MatchString(s) {
			r.lead = s[max(0, len(s)-nearby):]
		}
		line++
	}
}

func (r *mentions) structure(line string) {
	if m := fence.FindStringSubmatch(line); m != nil && strings.Count(line, m[1]) == 1 {
		switch r.fence {
		case "":
			r.fence = m[1]
		case m[1]:
			r.fence = ""
		}
	} else if m := heading.FindStringSubmatch(line); m != nil && r.fence == "" {
		r.level = len(m[1])
		for t, at := range r.inScope {
			if at[1] >= r.level || at[1] == 0 {
				delete(r.inScope, t)
			}
		}
	}
}

// mentions notes the tools that a line names, and reports which of its words do.
func (r *mentions) mentions(line string, number int, words []word) map[int]bool {
	var servers []string // that it names in so many words
	for _, w := range words {
		if server := r.servers[strings.ToLower(w.text)]; server != "" && !slices.Contains(servers, server) {
			servers = append(servers, server)
		}
	}
	names, forbiddenTo := map[int]bool{}, -1
	for i, w := range words {
		t, ok := r.meant(words, i, servers)
		if !ok {
			continue
		}
		names[i] = true
		forbidden := forbids.MatchString(line[max(0, w.start-nearby):w.start]) || forbiddenTo >= 0 && joins.MatchString(line[forbiddenTo:w.start])
		if forbiddenTo = -1; bullet.MatchString(line) && forbidsList.MatchString(r.lead) || forbidden && !qualifies.MatchString(line[w.end:min(len(line), w.end+nearby)]) {
			forbiddenTo = w.end
			continue
		}
		r.found.add(r.toolbox, t, w.text, number)
		if r.exists(t) { // no other has known arguments, and each word is tried against all in scope
			r.inScope[t] = [2]int{number, r.level}
		}
	}
	return names
}

// meant returns the tool that a word names beyond doubt.
func (r *mentions) meant(words []word, i int, servers []string) (tool, bool) {
	w, name := words[i], words[i].text
	if strings.ContainsAny(name, "_:./") {
		if t, ok := r.qualified(name, false); ok {
			// A manual's examples name servers that nobody has.
			return t, !r.inFullOnly || r.server(t.server) != ""
		}
	}
	if r.inFullOnly {
		return tool{}, false
	}
	prefixed := strings.HasPrefix(name, "mcp") && numbered.MatchString(name)
	if prefixed {
		_, name, _ = strings.Cut(name, "_")
	}
	tools := r.named(name)
	if len(tools) == 0 {
		return tool{}, false
	}
	beside := slices.DeleteFunc(slices.Clone(tools), func(t tool) bool { return t.server == name || !slices.Contains(servers, t.server) })
	if len(beside) == 1 {
		tools = beside
	}
	switch {
	case len(tools) > 1:
		return tool{}, false
	case prefixed:
		return tools[0], true
	case identifier.MatchString(name):
		return tools[0], !r.isTable(name) || next(words, i, toolWord)
	case !w.alone || next(words, i, argWord):
		return tool{}, false
	default: // an ordinary word, even in code, is too often something else
		return tools[0], strings.ContainsAny(name, "-.") || next(words, i, toolWord) || len(beside) == 1 && r.takers(name) == nil
	}
}

// next reports whether the word before or after one matches.
func next(words []word, i int, pattern *lazyregexp.Regexp) bool {
	return i > 0 && pattern.MatchString(words[i-1].text) || i+1 < len(words) && pattern.MatchString(words[i+1].text)
}

func (r *mentions) isTable(name string) bool {
	return slices.ContainsFunc(r.g.Named(name), func(id graph.ID) bool { return r.g.Type(id) == graph.KindTable })
}

// arguments gives each word that is written as an argument to the tools last named that take it.
func (r *mentions) arguments(line string, words []word, names map[int]bool) {
	for i, w := range words {
		if len(r.inScope) == 0 || names[i] {
			continue
		}
		name, _, labelled := strings.Cut(w.text, ":")
		name, _, _ = strings.Cut(name, ".")
		labelled = labelled || strings.IndexAny(strings.TrimLeft(line[w.end:min(len(line), w.end+4)], "* "), "=:") == 0
		if takers := r.takers(name); takers != nil && (w.inCode || w.alone || labelled || identifier.MatchString(name) || next(words, i, argWord)) {
			for _, t := range takers {
				r.found.argument(t, name)
			}
		}
	}
}

// takers lists those of the tools last named in this section that take an argument.
func (r *mentions) takers(argument string) (tools []tool) {
	latest := 0
	for t, at := range r.inScope {
		if at[0] < latest || !r.takes(t, argument) {
			continue
		}
		if at[0] > latest {
			latest, tools = at[0], nil
		}
		tools = append(tools, t)
	}
	return tools
}
