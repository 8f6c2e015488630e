package deploy_test

import (
	"testing"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

func TestDeployments(t *testing.T) { ingesttest.CheckArchives(t) }

func TestDeploymentsFollowEdits(t *testing.T) { ingesttest.CheckEdits(t) }

func FuzzDeployments(f *testing.F) { ingesttest.FuzzArchives(f) }
