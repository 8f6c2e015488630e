package datause

import (
	"maps"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
)

// A serializer of Django's REST framework may declare a field itself, which then need not read the column of that name.

// declaredFields gives the path on the model that each such field of the class at i reads. It is empty if a method gives the value.
func (p *python) declaredFields(s lex.Span, i int) map[string]string {
	sources := map[string]string{}
	if s.Is(i+2, "(") {
		for _, base := range s.Inside(i + 2).Split(",") {
			maps.Copy(sources, p.declared[base.Text(0)])
		}
	}
	var indent uint16 // of the class's body
	for k := i + 1; k < s.Len() && (!s.At(k).First || s.At(k).Indent > s.At(i).Indent); k = s.Next(k) {
		if indent == 0 && s.At(k).First {
			indent = s.At(k).Indent
		}
		if !s.At(k).First || s.At(k).Indent != indent || !s.Is(k+1, "=") {
			continue
		}
		call, _ := s.CallAt(k + 2)
		if source := call.Args.Get("source", -1); source.Len() > 0 || strings.HasSuffix(call.Name, "MethodField") {
			sources[s.Text(k)], _ = source.Literal()
		} else {
			delete(sources, s.Text(k))
		}
	}
	return sources
}
