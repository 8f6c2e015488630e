package dbt

import (
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// kept is what a process remembers of its last reading of a project, so that after an edit
// it parses only the changed file, and traces only the SQL whose text or tables have changed.
// Each value follows from its key alone, so a reading gives the same with it as without.
type kept struct {
	contents memo[*content]
	traces   memo[*traced]
	redacted memo[string]
	code     memo[string] // SQL without its strings and comments
}

var recentProjects = sync.OnceValue(func() *lru.Cache[string, *kept] {
	const most = 8
	cache, _ := lru.New[string, *kept](most) // it fails only for a size below 1
	return cache
})

// keptFor begins a reading of a project.
func keptFor(project string) *kept {
	k, ok := recentProjects().Get(project)
	if !ok {
		k = &kept{}
		recentProjects().Add(project, k)
	}
	k.contents.turn()
	k.traces.turn()
	k.redacted.turn()
	k.code.turn()
	return k
}

// memo holds the values that this reading and the one before have asked for.
type memo[V any] struct {
	mu         sync.Mutex
	last, this map[string]V
}

func (m *memo[V]) turn() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last, m.this = m.this, make(map[string]V, len(m.this))
}

// get returns the value of a key, which it computes unless it has one that is valid. A nil valid accepts any.
func (m *memo[V]) get(key string, valid func(V) bool, compute func() V) V {
	m.mu.Lock()
	v, ok := m.this[key]
	if !ok {
		v, ok = m.last[key]
	}
	m.mu.Unlock()
	if !ok || valid != nil && !valid(v) {
		v = compute()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.last, key)
	m.this[key] = v
	return v
}

// traced is the lineage of some SQL, and the tables that it depends on.
type traced struct {
	lineage *sqlparse.Lineage
	err     error
	tables  map[sqlparse.Name]sqlparse.Relation
}

// trace is [sqlparse.Trace]. The caller may change the result's fields and its list of columns.
func (k *kept) trace(sql string, d sqlparse.Dialect, lookup func(sqlparse.Name) sqlparse.Relation) (*sqlparse.Lineage, error) {
	if k == nil {
		return sqlparse.Trace(sql, d, lookup)
	}
	t := k.traces.get(string(d)+" "+sql, func(t *traced) bool {
		for name, was := range t.tables {
			if is := lookup(name); is.Name != was.Name || is.Partial != was.Partial || !slices.Equal(is.Columns, was.Columns) {
				return false
			}
		}
		return true
	}, func() *traced {
		t := &traced{tables: map[sqlparse.Name]sqlparse.Relation{}}
		t.lineage, t.err = sqlparse.Trace(sql, d, func(name sqlparse.Name) sqlparse.Relation {
			t.tables[name] = lookup(name)
			return t.tables[name]
		})
		return t
	})
	if t.err != nil {
		return nil, t.err
	}
	l := *t.lineage
	l.Columns = slices.Clone(l.Columns)
	return &l, nil
}

// prose is [prose], for text that is long.
func (k *kept) prose(s string) string {
	if k == nil || s == "" {
		return prose(s)
	}
	return k.redacted.get(s, nil, func() string { return prose(s) })
}
