package main

import (
	"encoding/json"
	"fmt"
	"strings"
)

// chain returns a write of n entities in a row, with their edges, all named for tag.
func chain(tag string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `{"kind":"entity","urn":"table:%s/%d","type":"table","name":"t%[2]d","source":%[1]q,"description":"durable"}`+"\n", tag, i)
		fmt.Fprintf(&b, `{"kind":"edge","source_urn":"table:%s/%d","target_urn":"table:%[1]s/%[3]d","type":"feeds"}`+"\n", tag, i, (i+1)%n)
	}
	return b.String()
}

// stored counts the exported records by tag. It also has doctor check the store
// and its indexes, and checks that search finds every entity.
func (u *user) stored() map[string]int {
	u.t.Helper()
	counts, entities := map[string]int{}, 0
	for line := range strings.Lines(u.run("", "export")) {
		_, urn, _ := strings.Cut(line, `"table:`)
		tag, _, _ := strings.Cut(urn, "/")
		counts[tag]++
		entities += strings.Count(line, `"kind":"entity"`)
	}
	u.run("", "doctor")
	var found struct{ Total int }
	u.check(json.Unmarshal([]byte(u.run("", "search", "durable", "--json")), &found))
	if found.Total != entities {
		u.t.Errorf("search finds %d of %d entities", found.Total, entities)
	}
	return counts
}
