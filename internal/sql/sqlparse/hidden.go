package sqlparse

import "strings"

// hiddenColumns are those that a database gives a table without listing them.
var hiddenColumns = map[Dialect]wordSet{
	Postgres:   words("ctid tableoid xmin xmax cmin cmax oid"),
	Redshift:   words("ctid tableoid oid insertxid deletexid"),
	BigQuery:   words("_partitiontime _partitiondate _table_suffix _file_name _change_type _change_timestamp"),
	Databricks: words("_metadata _change_type _commit_version _commit_timestamp _rescued_data input__file__name grouping__id"),
	DuckDB:     words("rowid filename file_row_number"),
	SQLite:     words("rowid oid _rowid_"),
	MySQL:      words("_rowid row_start row_end"),
	ClickHouse: words(`_part _part_index _part_offset _part_starting_offset _part_uuid _part_data_version _partition_id _partition_value _sample_factor
		_block_number _block_offset _row_exists _disk_name _table _database _shard_num _path _file _size _time _etag
		_topic _key _offset _timestamp _timestamp_ms _partition _headers _raw_message _error`),
}

// hides reports whether a name in lower case may be that of a hidden column.
func (d Dialect) hides(key string) bool {
	switch d {
	case Snowflake:
		return strings.HasPrefix(key, "metadata$")
	case Trino, Redshift:
		return strings.HasPrefix(key, "$") || hiddenColumns[d][key]
	case Generic:
		return builtIns[key] || strings.HasPrefix(key, "$")
	}
	return hiddenColumns[d][key]
}

// typeMethods are those of SQL Server's xml and hierarchyid. The methods of its spatial types begin with ST.
var typeMethods = words(`value query exist nodes modify getlevel getancestor getdescendant getreparentedvalue isdescendantof tostring
	makevalid reduce astextzm bufferwithtolerance envelopecenter`)

// isMethod reports whether x.name(…) in SQL Server surely calls a method of a column, and no function in a schema.
func isMethod(name string) bool {
	return typeMethods[lower(name)] || len(name) > 3 && strings.HasPrefix(name, "ST") && 'A' <= name[2] && name[2] <= 'Z' && name != strings.ToUpper(name)
}
