package apiuse

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/text/redact"
)

// topicUse is a line that fills or reads a topic. The topic is known by its name, by the variable that holds it, or not at all.
type topicUse struct {
	Name     string `json:"name,omitempty"`
	Variable string `json:"variable,omitempty"`
	Produces bool   `json:"produces,omitempty"`
	Line     int    `json:"line"`
}

// The folded names of the calls and types that take a topic first, or under the key "topic".
var (
	consuming = strings.Fields("subscribe subscribetopics queuesubscribe subscribesync consumepartition consumetopics kafkaconsumer aiokafkaconsumer kafkalistener readerconfig")
	producing = strings.Fields("produce produceasync producerrecord producermessage writerconfig sendandwait defaultproducetopic createproducer")
	// sending are so only on a receiver such as "producer".
	sending = strings.Fields("send publish writer message record topicpartition")
)

var topicWords = sync.OnceValue(func() (p struct{ name, variable, sender *regexp.Regexp }) {
	p.name = regexp.MustCompile(`^[a-zA-Z][\w.-]{1,248}$`)
	p.variable = regexp.MustCompile(`^[A-Z0-9_]*(TOPIC|SUBJECT)[A-Z0-9_]*$`)
	p.sender = regexp.MustCompile(`produc|publisher|kafka|nats|^(nc|js|kgo)$`)
	return p
})

func noteTopics(t lex.Span) (uses []topicUse) {
	assigned := sync.OnceValue(func() map[string]lex.Span { return assignments(t) })
	for i := range t.Len() {
		open := i + 1
		if t.Is(open, "<>") {
			open++
		} else if end := t.Slice(open, open+12).Index(">"); t.Is(open, "<") && end > 0 {
			open += end + 1
		}
		if t.At(i).Kind != lex.Name || !t.Is(open, "(") && !t.Is(open, "{") || slices.Contains([]string{"def", "func", "function", "fun", "void", ")"}, t.Text(i-1)) {
			continue
		}
		word := fold(t.Text(i))
		produces := slices.Contains(producing, word) || slices.Contains(sending, word) && topicWords().sender.MatchString(receiver(t, i-2))
		if !produces && !slices.Contains(consuming, word) {
			continue
		}
		value := topicArgument(t, open)
		found := topicsIn(value, assigned, 0)
		if found == nil && strings.Contains(fold(value.Source()), "topic") {
			found = []topicUse{{}}
		}
		for _, use := range found {
			use.Produces, use.Line = produces, value.Line()
			uses = append(uses, use)
		}
	}
	return uses
}

// topicArgument returns the argument or member that is called topic, or else a call's first.
func topicArgument(t lex.Span, open int) lex.Span {
	inside := t.Inside(open)
	if object, ok := inside.Enclosed("{"); ok {
		inside = object
	}
	items := inside.Split(",")
	for _, item := range items {
		if key := fold(item.Text(0)); (key == "topic" || key == "topics" || key == "grouptopics") && (item.Is(1, ":") || item.Is(1, "=")) {
			return item.From(2)
		} else if key == "topic" && item.Len() == 1 {
			return item
		}
	}
	if len(items) == 0 || t.Is(open, "{") || items[0].Is(1, ":") || items[0].Is(1, "=") || items[0].Index("=>", "->", "function", "new") >= 0 {
		return lex.Span{}
	}
	return items[0]
}

// assignments gives what each name is first set to, up to the end of that line.
func assignments(t lex.Span) map[string]lex.Span {
	const longest = 40 // tokens
	all := map[string]lex.Span{}
	for i := range t.Len() {
		if !t.Is(i, "=") && !t.Is(i, ":=") {
			continue
		}
		name, end := t.Text(i-1), i+2
		if t.Is(i-2, ":") || name == "string" {
			name = t.Text(i - 2)
			if name == ":" {
				name = t.Text(i - 3)
			}
		}
		for end < min(t.Len(), i+longest) && !t.At(end).First && !t.Is(end, ";") {
			end = t.Next(end)
		}
		if _, known := all[name]; !known {
			all[name] = t.Slice(i+1, min(end, i+longest))
		}
	}
	return all
}

// topicsIn works out an expression that is names of topics, a variable of the environment with its default, or a constant that is either.
func topicsIn(value lex.Span, assigned func() map[string]lex.Span, depth int) (found []topicUse) {
	p, variable := topicWords(), ""
	if value.Index("+", "%") >= 0 || strings.Contains(value.Source(), "printf") || strings.Contains(value.Source(), "format(") {
		return nil
	}
	for i := range value.Len() {
		text, isText := value.Slice(i, i+1).Literal()
		isKey := i > 1 && (value.Is(i-1, "[") && value.At(i-2).Kind == lex.Name && !value.Is(i-2, "new") || value.Is(i-1, "(") && strings.Contains(fold(value.Text(i-2)), "get"))
		switch {
		case isText && (isKey || p.variable.MatchString(text)):
			variable = text
		case value.Is(i-2, "env", "."):
			variable = value.Text(i)
		case isText && p.name.MatchString(text) && redact.Text(text) == text:
			found = append(found, topicUse{Name: text, Variable: variable})
		case value.At(i).Kind == lex.Name && depth < 2 && !value.Is(i+1, "(") && !value.Is(i+1, ".") && (!value.Is(i-1, ".") || value.Is(i-2, "self") || value.Is(i-2, "this")):
			found = append(found, topicsIn(assigned()[value.Text(i)], assigned, depth+1)...)
		}
	}
	if found == nil && p.variable.MatchString(variable) {
		return []topicUse{{Variable: variable}}
	}
	return found
}

// settings lists the topics that the settings of the file's services name, in a variable or, given "", in any that could be meant.
func (l linker) settings(use topicUse) (topics []graph.ID) {
	opposite := map[bool]string{true: graph.EdgeConsumes, false: graph.EdgeProduces}[use.Produces]
	for _, service := range l.folders().Services(l.x.Repository, l.file) {
		for _, facts := range l.About(service) {
			for _, e := range facts.Edges {
				if variable := e.Properties.Get(naming.KeyVariable); variable != "" && (variable == use.Variable || use.Variable == "" && e.Type != opposite) {
					topics = append(topics, l.Lookup(e.Target))
				}
			}
		}
	}
	return slices.Compact(l.sorted(topics))
}

func (l linker) linkTopics(uses []topicUse) {
	for _, use := range uses {
		edge, role := graph.EdgeConsumes, ""
		if use.Produces {
			edge, role = graph.EdgeUses, apishape.Produces
		}
		var set []graph.ID
		if use.Variable != "" || use.Name == "" {
			set = l.settings(use)
		}
		for _, topic := range set {
			doubt := ""
			if use.Variable == "" && len(set) > 1 {
				doubt = "its service's settings name this topic among others"
			}
			l.link(edge, l.LastingName(topic), use.Line, role, doubt, nil)
		}
		if urn := naming.Mint(graph.KindTopic, cmp.Or(use.Name, "-")); len(set) == 0 && use.Name != "" {
			l.x.Entities = append(l.x.Entities, graph.Entity{URN: urn, Type: graph.KindTopic, Name: use.Name, Source: apishape.Topics})
			l.x.Sites = append(l.x.Sites, graph.Located{Subject: urn, Site: l.site(use.Line)})
			l.link(edge, urn, use.Line, role, "", nil)
		}
	}
}
