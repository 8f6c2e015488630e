package catalog

import (
	"bytes"
	"testing"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
)

func TestAMirrorTakesADifferenceWholeOrNotAtAll(t *testing.T) {
	c, err := Open(t.Context(), Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	var m Mirror
	for i, urn := range []string{"table:first", "table:second"} {
		b := graph.Batch{Records: graph.Records{Entities: []graph.Entity{{URN: urn}}}, States: []graph.State{{URN: urn, Key: "runs", Value: "1"}}}
		var sent bytes.Buffer
		if _, err = c.Commit(t.Context(), ingest.Import{Batch: b}); err == nil {
			err = c.Send(t.Context(), &sent, m.Position())
		}
		if err != nil || i > 0 && bytes.Contains(sent.Bytes(), []byte("table:first")) {
			t.Fatalf("sent %s: %v", &sent, err)
		}
		if before := m.Snapshot; m.Receive(bytes.NewReader(sent.Bytes()[:sent.Len()-5])) == nil || m.Snapshot != before {
			t.Fatal("half an answer was taken for a whole one")
		}
		if err := m.Receive(&sent); err != nil || m.Counts().Entities != i+1 || m.StateOf(urn, "runs") != "1" {
			t.Fatalf("the mirror has %+v: %v", m.Counts(), err)
		}
	}
}
