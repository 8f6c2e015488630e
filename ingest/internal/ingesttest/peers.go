package ingesttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant/sextant/internal/testkit"
)

// FactsFrom runs a Python script on a folder, and returns the facts that it prints.
func FactsFrom(t *testing.T, script, dir string) (facts []string) {
	t.Helper()
	dir, err := filepath.Abs(dir)
	Must(t, err)
	cmd := exec.CommandContext(t.Context(), testkit.Pipelines(t), "-B", script, dir)
	cmd.Env = append(os.Environ(), "AIRFLOW_HOME="+t.TempDir())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	for line := range strings.Lines(string(out)) {
		if fact, ok := strings.CutPrefix(line, "fact "); ok {
			facts = append(facts, fact)
		}
	}
	return Tidied(facts)
}

// Tidied trims and sorts facts, and drops repeats.
func Tidied(facts []string) []string {
	for i := range facts {
		facts[i] = strings.TrimSpace(facts[i])
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}
