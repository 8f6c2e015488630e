package openlineage

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// slashedDate is a date that takes several folders: 2026/01 or 2026/01/05/13.
	slashedDate = regexp.MustCompile(`/20\d\d/[01]\d(/\d\d){0,2}(/|$)`)
	// varying is a folder, or the value of a partition, that differs from run to run.
	varying = regexp.MustCompile(`^([^=]+=(\d[\d:.T _+Z%A-]*|[0-9a-f-]{32,36}|\w+__20\d\d.*)|20\d\d-?[01]\d-?[0-3]\d([T _].*)?|\*)$`)
	// nameOfSet is a folder that is written like a partition, and says which data set lies in it.
	nameOfSet = regexp.MustCompile(`(?i)^(table|tbl|source|dataset|entity|topic|collection|stream|db|database|schema)(_?name)?=`)
	// piece is a file that holds some of a partition's rows, and has no name of its own.
	piece = regexp.MustCompile(`^(part|data|batch|chunk)?[-_\d*][-_\d*a-f]*(\.[\w.]+)?$|^part-|^_SUCCESS$|^[0-9a-f-]{32,36}(\.[\w.]+)?$`)
)

// withoutPartitions returns one path for all the partitions of a data set. Those at
// its end are cut off. Before a further name, such as the orders.csv of
// exports/2026-01-05/orders.csv, only what differs from run to run is left out.
func withoutPartitions(path string) string {
	parts := strings.Split(slashedDate.ReplaceAllString(path, "/*$2"), "/")
	isPartition := func(part string) bool {
		return strings.Index(part, "=") > 0 && !nameOfSet.MatchString(part) || varying.MatchString(part)
	}
	end := len(parts)
	if end > 2 && isPartition(parts[end-2]) && piece.MatchString(parts[end-1]) {
		end--
	}
	for end > 1 && isPartition(parts[end-1]) {
		end--
	}
	return strings.Join(append(parts[:1], slices.DeleteFunc(parts[1:end], varying.MatchString)...), "/")
}
