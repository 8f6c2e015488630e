package check

import "testing"

func TestWiderTypes(t *testing.T) {
	for _, c := range [][2]string{
		{"tinytext", "mediumtext"}, {"blob", "longblob"}, {"int[]", "bigint[]"}, {"enum('a')", "enum('a','b')"}, {"set('a')", "set('b','a')"},
		{"enum('a')", "varchar(9)"}, {"int(11) unsigned", "bigint"}, {"int unsigned", "bigint(20) unsigned"}, {"UInt8", "Nullable(UInt32)"},
		{"ARRAY<INT64>", "ARRAY<NUMERIC>"}, {"bigint", "numeric(19)"}, {"int", "double"}, {"varchar(9)", "nvarchar(9)"},
	} {
		narrow, wide := parseType(c[0]), parseType(c[1])
		if !wide.holds(narrow) || narrow.holds(wide) {
			t.Errorf("%s is not taken for wider than %s", c[1], c[0])
		}
	}
	for _, c := range [][2]string{{"int", "int unsigned"}, {"int unsigned", "int"}, {"int", "int[]"}, {"enum('a')", "enum('A')"}, {"bigint", "numeric(10)"},
		{"nvarchar(50)", "varchar(50)"}, {"bigint", "double precision"}, {"numeric(20,2)", "float"}, {"int", "real"}} {
		if parseType(c[1]).holds(parseType(c[0])) {
			t.Errorf("%s is taken to hold %s", c[1], c[0])
		}
	}
}
