package history

import (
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
