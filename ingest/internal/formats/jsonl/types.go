package jsonl

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/naming"
)

// The types that mean something to Sextant.
var (
	entityTypes = strings.Fields(`table column test job topic metric dashboard service api operation schema
		team person policy backend tool chain skill agent`)
	edgeTypes = strings.Fields(`feeds lineage writes produces provides depends_on reads consumes calls uses references tests
		contains part_of owned_by owns governed_by member_of documents`)
)

// respelled returns a known type in its one spelling, and any other as it is.
// Taken for an unknown type, DEPENDS_ON or dependsOn would carry change the wrong way.
func respelled(typ string, known []string) string {
	if !slices.Contains(known, typ) {
		if key := naming.Key(typ); slices.Contains(known, key) {
			return key
		}
	}
	return typ
}
