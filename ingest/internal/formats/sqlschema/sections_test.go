package sqlschema

import (
	"strings"
	"testing"
)

func TestOnlyAMarkerStartsASectionThatUndoes(t *testing.T) {
	for comment, kept := range map[string]bool{
		"-- Down Migration": false, "-- +goose Down": false, "-- down:": false,
		"-- Down migration: none, since the data is lost": true, "-- downtime is expected": true,
	} {
		if got := upwards("CREATE TABLE a (b int);\n" + comment + "\nDROP TABLE c;\n"); strings.Contains(got, "DROP") != kept {
			t.Errorf("after %q: %s", comment, got)
		}
	}
}
