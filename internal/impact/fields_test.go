package impact

import (
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/graph"
)

func TestStructsAndTheirFields(t *testing.T) {
	g := viewOf(sketch(`
		table:trips#rider feeds table:whole#rider
		table:trips#rider.zip feeds table:zips#zip
		table:trips#rider.age feeds table:ages#age
		table:trips#rider depends_on table:trips#rider.zip`))
	for column, want := range map[string]string{
		"table:trips#rider":     "table:ages#age table:whole#rider table:zips#zip",
		"table:trips#rider.zip": "table:whole#rider table:zips#zip",
	} {
		var got []string
		for _, id := range g.spreader([]graph.ID{g.Lookup(column)}, graph.Downstream, MaxDepth).run(false).Reached {
			got = append(got, g.Entity(id).URN)
		}
		if slices.Sort(got); strings.Join(got, " ") != want {
			t.Errorf("%s reaches %v, want %s", column, got, want)
		}
	}
}
