package openlineage

import "testing"

func TestAFolderThatNamesADataSetIsNoPartition(t *testing.T) {
	for path, want := range map[string]string{
		"lake/table=orders/day=2026-01-05/country=NL": "lake/table=orders",
		"lake/source=stripe":                          "lake/source=stripe",
		"lake/clicks/country=NL/part-0001.parquet":    "lake/clicks",
	} {
		if got := withoutPartitions(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}
