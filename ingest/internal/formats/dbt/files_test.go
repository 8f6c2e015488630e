package dbt_test

import (
	"fmt"
	"strings"

	"github.com/sextant/sextant/ingest/internal/ingesttest"
)

// resultsOf takes the hour at which a command ran, and "unique_id status message" for each result.
func resultsOf(command string, hour int, results ...string) string {
	for i, r := range results {
		parts := strings.SplitN(r+" ", " ", 3)
		results[i] = fmt.Sprintf(`{"unique_id":%q,"status":%q,"message":%q}`, parts[0], parts[1], strings.TrimSpace(parts[2]))
	}
	return ingesttest.Artifact("run-results/v6", atHour(hour), fmt.Sprintf(`"args":{"which":%q},"results":[%s]`, command, strings.Join(results, ",")))
}

func atHour(hour int) string { return fmt.Sprintf("2026-01-01T%02d:00:00Z", hour) }
