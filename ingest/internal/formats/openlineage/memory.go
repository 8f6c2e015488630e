package openlineage

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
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
	keyBuilt                                       = "~built:"
)

// isDerived reports whether a note follows from another memory, rather than from an event.
func isDerived(key string) bool {
	return key != keyWriter && strings.HasPrefix(key, keyWriter) || strings.HasPrefix(key, keyFormer) || strings.HasPrefix(key, keyBuilt)
}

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

// entry is a value as of a moment, and for a mention of datasets, the run that made it.
type entry struct {
	At  moment
	Ref string
	Run string
}

func (e entry) compare(o entry) int {
	return cmp.Or(cmp.Compare(e.At, o.At), cmp.Compare(e.Ref, o.Ref), cmp.Compare(e.Run, o.Run))
}

// memory is all that is kept of the events about one job or dataset. Each part
// keeps the greatest, or the few greatest, of what it is offered, which is what
// makes order and repetition immaterial.
type memory struct {
	Notes   map[string]entry
	Inputs  []entry // the latest first
	Outputs []entry

	long *longValues // shared with copies
}

func (m *memory) empty() bool { return len(m.Notes)+len(m.Inputs)+len(m.Outputs) == 0 }

func (m *memory) clone() *memory {
	return &memory{maps.Clone(m.Notes), slices.Clone(m.Inputs), slices.Clone(m.Outputs), m.long}
}

// note keeps a value if it is later than the one under its key.
func (m *memory) note(key string, e entry) {
	was, known := m.Notes[key]
	if known && was.compare(e) >= 0 {
		return
	}
	m.Notes[key] = e
	if !known && strings.HasPrefix(key, keyOriginal) {
		if originals := m.keys(keyOriginal); len(originals) > maxOriginals {
			delete(m.Notes, slices.Max(originals))
		}
	}
}

func (m *memory) set(key string, at moment, v value) {
	m.Notes[key] = entry{At: at, Ref: m.keep(v)}
}

// mention adds a run's list of datasets to the latest ones.
func mention(list *[]entry, e entry) {
	if e.Ref == "" {
		return
	}
	if i := slices.IndexFunc(*list, func(o entry) bool { return o.Run == e.Run && o.Ref == e.Ref }); i >= 0 {
		(*list)[i].At = max((*list)[i].At, e.At)
	} else {
		*list = append(*list, e)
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

// latest returns the time of the last note whose key has a prefix.
func (m *memory) latest(prefix string) (at moment) {
	for key, e := range m.Notes {
		if strings.HasPrefix(key, prefix) {
			at = max(at, e.At)
		}
	}
	return at
}
