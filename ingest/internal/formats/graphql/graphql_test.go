package graphql_test

import (
	"testing"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestSchemas(t *testing.T) { ingesttest.CheckArchives(t) }

func TestSchemasFollowEdits(t *testing.T) { ingesttest.CheckEdits(t) }

func FuzzSchemas(f *testing.F) { ingesttest.FuzzArchives(f) }
