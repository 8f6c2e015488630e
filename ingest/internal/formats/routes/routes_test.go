package routes_test

import (
	"testing"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestRoutesOfTwoRepositoriesStayApart(t *testing.T) {
	w := ingesttest.NewWorld(t)
	for _, name := range []string{"a", "b"} {
		tree := ingesttest.Files{"app.py": "from flask import Flask\napp = Flask('x')\n@app.get('/health')\ndef health(): pass\n"}.Tree()
		tree.Repository = "git:example.com/" + name
		w.ImportTree(tree)
	}
	if found := w.Named("GET /health"); len(found) != 2 {
		t.Errorf("%d routes, want 2", len(found))
	}
}

func TestRoutes(t *testing.T) { ingesttest.CheckArchives(t) }

func TestRoutesFollowEdits(t *testing.T) { ingesttest.CheckEdits(t) }

func FuzzRoutes(f *testing.F) { ingesttest.FuzzArchives(f) }
