package openlineage

import "testing"

func TestDatasetNames(t *testing.T) {
	for _, c := range [][3]string{
		{"s3://lake", "clicks/day=5", "dataset:s3://lake/clicks"},
		{"s3://lake", "clicks/country=US/dt=2026-01-05/part-0000-1a.snappy.parquet", "dataset:s3://lake/clicks"},
		{"s3://lake", "clicks/2026/01/05/13/0001.json", "dataset:s3://lake/clicks"},
		{"s3://lake", "raw/source=stripe/charges/dt=2026-12-01", "dataset:s3://lake/raw/source=stripe/charges"},
		{"s3://lake", "exports/2026-12-01/orders.csv", "dataset:s3://lake/exports/orders.csv"},
		{"s3://lake", "exports/dt=2026-12-02/salaries/2026/12", "dataset:s3://lake/exports/salaries"},
		{"s3://lake/team@2", "a/b", "dataset:s3://lake/team@2/a/b"},
		{"oci://sales@acme", "a/b", "dataset:oci://sales@acme/a/b"},
		{"abfss://raw@acme.dfs.core.windows.net", "a", "dataset:abfss://raw@acme.dfs.core.windows.net/a"},
		{"postgres://me:p/w@Prod:5432", "shop.public.orders", "table:postgres/shop.public.orders@host:prod"},
		{"postgresql://prod:6432/shop", "public.orders", "table:postgres/shop.public.orders@host:prod:6432"},
		{"bigquery", "p.d.t", "table:bigquery/p.d.t"},
	} {
		if got := (namer{}).dataset(c[0], c[1]).urn; got != c[2] {
			t.Errorf("%s and %s are %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
