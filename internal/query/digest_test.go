package query

import (
	"testing"
	"time"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/change/history"
)

func TestOnlyDigestsThatAreAskedForStay(t *testing.T) {
	var d digests
	asked, ignored := store.Revision{Added: 1}, store.Revision{Added: 2}
	for _, r := range []store.Revision{asked, ignored} {
		d.remember(r, make([]history.Entry, 5))
		d.kept[r].askedAt = time.Now().Add(-2 * digestLife)
	}
	got := must(d.of(nil, []store.Revision{asked}, func(store.Revision) bool { return false }))
	if len(got[0]) != 5 || d.kept[asked] == nil || d.kept[ignored] != nil || d.size != 6 {
		t.Errorf("got %d entries, and %d revisions of size %d are kept", len(got[0]), len(d.kept), d.size)
	}
}
