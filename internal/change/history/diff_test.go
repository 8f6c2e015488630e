package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestShortDiffShowsTheEndOfALongDescription(t *testing.T) {
	start := strings.Repeat("Reads a file. ", 20)
	if got := ShortDiff(start+"Keeps it.", start+"Sends it on."); got != "- Keeps it.\n+ Sends it on." {
		t.Errorf("got %q", got)
	}
	if got := ShortDiff("", "New."); got != "+ New." {
		t.Errorf("got %q", got)
	}
}

func TestHunksNumberTheLinesOfBothTexts(t *testing.T) {
	var was []string
	for i := range 30 {
		was = append(was, fmt.Sprint("line ", i+1))
	}
	now := slices.Concat(was[:1], []string{"new a", "new b"}, was[1:24], was[25:])
	hunks, err := Rewrite{strings.Join(was, "\n") + "\n", strings.Join(now, "\n") + "\n"}.Hunks()
	if err != nil || len(hunks) != 2 || len(hunks[0]) != 6 || len(hunks[1]) != 7 {
		t.Fatal(hunks, err)
	}
	for _, l := range slices.Concat(hunks...) {
		if l.Was > 0 && was[l.Was-1] != l.Text || l.Now > 0 && now[l.Now-1] != l.Text || (l.Was == 0) != strings.HasPrefix(l.Text, "new") || (l.Now == 0) != (l.Text == "line 25") {
			t.Errorf("got %+v", l)
		}
	}
}
