package openlineage

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
)

// value is JSON. A short one is its own reference; a long one is referred to by
// its digest, so that a run like the last rewrites only times. Nothing is "".
type value struct{ ref, long string }

func newValue(v any) value {
	text, _ := json.Marshal(v) // only strings, numbers and structs of them come here
	switch {
	case string(text) == "null" || string(text) == `""`:
		return value{}
	case len(text) <= 24:
		return value{ref: string(text)}
	}
	return value{"#" + digest(string(text)), string(text)}
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}

// longValues are stored apart from a memory, and read only if one is needed.
type longValues struct {
	stored string // a JSON object, by reference
	byRef  map[string]string
	joined []*longValues // those of the memories that were merged in
}

func (l *longValues) all() map[string]string {
	if l.byRef == nil {
		l.byRef = parts(l.stored)
	}
	return l.byRef
}

func (l *longValues) get(ref string) string {
	if text, ok := l.all()[ref]; ok {
		return text
	}
	for _, other := range l.joined {
		if text := other.get(ref); text != "" {
			return text
		}
	}
	return ""
}

// keep makes a value known, and returns its reference.
func (m *memory) keep(v value) string {
	if v.long != "" {
		m.long.all()[v.ref] = v.long
	}
	return v.ref
}

// longRefs lists the long values that are in use.
func (m *memory) longRefs() (refs []string) {
	add := func(e entry) {
		if strings.HasPrefix(e.Ref, "#") {
			refs = append(refs, e.Ref)
		}
	}
	for _, e := range m.Notes {
		add(e)
	}
	for _, e := range slices.Concat(m.Inputs, m.Outputs) {
		add(e)
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// noted returns the value under a key, or else zero.
func noted[T any](m *memory, key string) T { return decode[T](m, m.Notes[key].Ref) }

func decode[T any](m *memory, ref string) (v T) {
	text := ref
	if strings.HasPrefix(ref, "#") {
		text = m.long.get(ref)
	}
	if len(text) > 0 {
		_ = json.Unmarshal([]byte(text), &v) // newValue wrote it from a T
	}
	return v
}
