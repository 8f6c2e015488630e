package openlineage

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The keys of notes. Those that start with ~ do not show in any record as they
// are, and those that end in a colon are followed by a name.
const (
	keyName, keyDescription, keyOwners, keyTags = "name", "description", "owners", "tags"
	keySQL, keyURL, keyType, keyDBT, keyParent  = "sql", "url", "type", "dbt", "parent"
	keySchema, keySchemaRead, keyEnd            = "schema", "schemaRead", "end"
	keySymlinks, keyStored                      = "symlinks", "stored"

	keyOriginal, keyFormer, keyWriter, keyChecks = "original:", "former:", "writer:", "checks:"

	keyStarted, keyRunning, keySuccess, keyFailure = "~started", "~running", "~success", "~failure"
	keySettled, keyFailedRun, keyRows              = "~settled", "~failedRun", "~rows"
)

const (
	// maxMentions is how many of a job's latest lists of inputs, and of outputs, are remembered.
	maxMentions = 24
	// maxOriginals is how many of a dataset's original names become aliases.
	maxOriginals = 8
)

// moment is an event's time in microseconds, followed by two bits that order
// the events of one instant as a run would send them.
type moment int64

func momentOf(t time.Time, kind string) moment {
	rank := 1
	switch kind {
	case "START":
		rank = 0
	case "COMPLETE":
		rank = 2
	case "FAIL", "ABORT":
		rank = 3
	}
	return moment(t.UnixMicro()<<2 | int64(rank))
}

func (m moment) time() time.Time { return time.UnixMicro(int64(m >> 2)).UTC() }

// String is empty for an unknown time.
func (m moment) String() string {
	if m>>2 == 0 {
		return ""
	}
	return m.time().Format(time.RFC3339)
}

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

// entry is a value as of a moment, and for a mention of datasets, the run that made it.
type entry struct {
	At  moment `json:"t"`
	Ref string `json:"v,omitempty"`
	Run string `json:"r,omitempty"`
}

func (e entry) compare(o entry) int {
	return cmp.Or(cmp.Compare(e.At, o.At), cmp.Compare(e.Ref, o.Ref), cmp.Compare(e.Run, o.Run))
}

// memory is all that is kept of the events about one job or dataset. Each part
// keeps the greatest, or the few greatest, of what it is offered, which is what
// makes order and repetition immaterial.
type memory struct {
	Notes   map[string]entry `json:"notes"`
	Inputs  []entry          `json:"inputs,omitempty"` // the latest first
	Outputs []entry          `json:"outputs,omitempty"`

	long *longValues // shared with copies
}

// longValues are stored apart, and decoded only if one is needed.
type longValues struct {
	stored string
	byRef  map[string]json.RawMessage
	added  map[string]string
}

func (l *longValues) get(ref string) []byte {
	if text, ok := l.added[ref]; ok {
		return []byte(text)
	}
	if l.byRef == nil {
		_ = json.Unmarshal([]byte(l.stored), &l.byRef) // a new memory has none
	}
	return l.byRef[ref]
}

// load reads what json.Marshal made of a memory. It runs for every event while
// other writes wait, so it does without reflection.
func (m *memory) load(stored string) {
	for name, part := range gjson.Parse(stored).ForEach {
		for key, members := range part.ForEach {
			var e entry
			for member, v := range members.ForEach {
				switch member.Str {
				case "t":
					e.At = moment(v.Int())
				case "v":
					e.Ref = v.Str
				case "r":
					e.Run = v.Str
				}
			}
			switch name.Str {
			case "notes":
				m.Notes[key.Str] = e
			case "inputs":
				m.Inputs = append(m.Inputs, e)
			case "outputs":
				m.Outputs = append(m.Outputs, e)
			}
		}
	}
}

func (m *memory) clone() *memory {
	return &memory{maps.Clone(m.Notes), slices.Clone(m.Inputs), slices.Clone(m.Outputs), m.long}
}

// note keeps a value if it is later than the one under its key.
func (m *memory) note(key string, at moment, v value) {
	was, known := m.Notes[key]
	if known && was.compare(entry{At: at, Ref: v.ref}) >= 0 {
		return
	}
	m.set(key, at, v)
	if !known && strings.HasPrefix(key, keyOriginal) {
		if originals := m.keys(keyOriginal); len(originals) > maxOriginals {
			delete(m.Notes, slices.Max(originals))
		}
	}
}

func (m *memory) set(key string, at moment, v value) {
	m.Notes[key] = entry{At: at, Ref: m.keep(v)}
}

func (m *memory) keep(v value) string {
	if v.long != "" {
		m.long.added[v.ref] = v.long
	}
	return v.ref
}

// mention adds a run's list of datasets to the latest ones.
func (m *memory) mention(list *[]entry, at moment, run string, v value) {
	if v.ref == "" {
		return
	}
	if i := slices.IndexFunc(*list, func(e entry) bool { return e.Run == run && e.Ref == v.ref }); i >= 0 {
		(*list)[i].At = max((*list)[i].At, at)
	} else {
		*list = append(*list, entry{at, m.keep(v), run})
	}
	slices.SortFunc(*list, func(a, b entry) int { return b.compare(a) })
	*list = (*list)[:min(len(*list), maxMentions)]
}

// keys lists the keys with a prefix, the one noted earliest first.
func (m *memory) keys(prefix string) (keys []string) {
	for key := range m.Notes {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(cmp.Compare(m.Notes[a].At, m.Notes[b].At), cmp.Compare(a, b)) })
	return keys
}

// longRefs lists the long values that are in use.
func (m *memory) longRefs() (refs []string) {
	for _, e := range slices.Concat(slices.Collect(maps.Values(m.Notes)), m.Inputs, m.Outputs) {
		if strings.HasPrefix(e.Ref, "#") {
			refs = append(refs, e.Ref)
		}
	}
	slices.Sort(refs)
	return slices.Compact(refs)
}

// noted returns the value under a key, or else zero.
func noted[T any](m *memory, key string) T { return decode[T](m, m.Notes[key].Ref) }

func decode[T any](m *memory, ref string) (v T) {
	text := []byte(ref)
	if strings.HasPrefix(ref, "#") {
		text = m.long.get(ref)
	}
	if len(text) > 0 {
		_ = json.Unmarshal(text, &v) // newValue wrote it from a T
	}
	return v
}
