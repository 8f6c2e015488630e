package check

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/md"
)

// keyUniqueKeys is the property that gives each unique key of a table by its name, as [sqlparse.UniqueKey.String] does.
const keyUniqueKeys = "unique_keys"

// uniqueKeys lists the keys of a table, the primary one included.
func uniqueKeys(table *graph.Entity) (keys []string) {
	for _, key := range graph.Properties(table.Properties.Get(keyUniqueKeys)).All() {
		keys = append(keys, key)
	}
	if primary := table.Properties.List("primary_key"); len(primary) > 0 {
		keys = append(keys, strings.Join(primary, ", "))
	}
	return keys
}

// hasKey reports whether one of some keys makes the same columns unique as another does, in any order.
func hasKey(keys []string, key string) bool {
	parts := func(key string) []string {
		return slices.Sorted(strings.SplitSeq(strings.ToLower(strings.TrimSuffix(key, sqlparse.InSomeRows)), ", "))
	}
	return slices.ContainsFunc(keys, func(other string) bool {
		return slices.Equal(parts(other), parts(key)) && (strings.HasSuffix(key, sqlparse.InSomeRows) || !strings.HasSuffix(other, sqlparse.InSomeRows))
	})
}

// judgeKeys judges the unique keys that tables have lost. Each file is taken alone, since another may define the same table.
func (t *tables) judgeKeys(j *judge) {
	for _, p := range t.pairs {
		if p.untouched || p.kind() != sqlKind {
			continue
		}
		before, after := byURN(p.was.Entities), byURN(p.now.Entities)
		for i := range p.was.Entities {
			was, later := &p.was.Entities[i], t.now.nodes[p.was.Entities[i].URN]
			if later == nil || was.Type != graph.KindTable {
				continue
			}
			now := after[was.URN]
			if now == nil { // it has moved to another file
				now = later.Entity
			}
			for _, key := range uniqueKeys(was) {
				if !hasKey(uniqueKeys(now), key) && !slices.ContainsFunc(pathWord.FindAllString(key, -1), func(name string) bool {
					column := graph.ColumnURN(was.URN, name) // whose loss is judged in the key's place
					return t.goneColumns[column] != nil || before[column] != nil && after[column] == nil && after[was.URN] != nil
				}) {
					j.addLostKey(was.URN, key)
				}
			}
		}
	}
}

// addLostKey records that some columns of a table are no longer unique, and reports whether that is news.
func (j *judge) addLostKey(table, key string) bool {
	id := j.after.Lookup(table)
	users := relying(impact.Users(j.after, id))
	f := Finding{Kind: "unique-removed", Part: key, Verdict: Risky}
	f.Change = md.Code(key) + " is no longer unique, so rows may repeat, and an ON CONFLICT or a foreign key that relies on it would fail"
	if id != graph.None && slices.ContainsFunc(j.findings, func(old Finding) bool {
		return old.Kind == f.Kind && old.Part == key && old.URN == j.after.Entity(id).URN
	}) {
		return false
	}
	j.add(f, id, users)
	return true
}
