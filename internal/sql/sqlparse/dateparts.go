package sqlparse

import "strings"

var dateParts = words(`year quarter month week day hour minute second millisecond microsecond nanosecond decade century millennium epoch
	y yy yyy yyyy yr q qq qtr mm mon m w wk ww d dd dy dw h hh hr mi min n s ss sec ms msec us usec mcs ns nsec date time
	isoyear isoweek iso_week weekday weekiso weekofyear woy yearofweek yearofweekiso dayofweek dayofweekiso dayofmonth dayofyear dow doy
	dayofweek_iso yearofweek_iso isodow epoch_second epoch_millisecond epoch_microsecond epoch_nanosecond timezone_hour timezone_minute tzoffset
	year_month day_hour day_minute day_second hour_minute hour_second minute_second`)

func isDatePart(word string) bool {
	word = strings.TrimPrefix(word, "sql_tsi_")
	return dateParts[word] || dateParts[strings.TrimSuffix(word, "s")]
}

// A partPlace says which argument of a function is a unit of time, when the
// function has at least so many arguments.
type partPlace struct{ index, arguments int }

var (
	partPlaces = map[string]partPlace{
		"dateadd": {0, 3}, "date_add": {0, 3}, "timeadd": {0, 3}, "timestampadd": {0, 3}, "date_bucket": {0, 3},
		"datediff": {0, 3}, "date_diff": {0, 3}, "timediff": {0, 3}, "timestampdiff": {0, 3}, "datediff_big": {0, 3},
		"date_trunc": {0, 2}, "datetrunc": {0, 2}, "date_part": {0, 2}, "datepart": {0, 2}, "datename": {0, 2}, "pgdate_part": {0, 2},
		"extract": {0, 2}, "last_day": {1, 2}, "trunc": {1, 2},
	}
	bigQueryPartPlaces = map[string]partPlace{
		"date_trunc": {1, 2}, "datetime_trunc": {1, 2}, "timestamp_trunc": {1, 2}, "time_trunc": {1, 2}, "last_day": {1, 2},
		"date_diff": {2, 3}, "datetime_diff": {2, 3}, "timestamp_diff": {2, 3}, "time_diff": {2, 3},
	}
)

// keywordArgument takes argument n of the call that opens at token open, if it
// is a unit of time or a type that would otherwise pass for a column.
func (p *parser) keywordArgument(function string, n, open int) bool {
	if n == 0 && (function == "extract" || function == "date_part") && p.token(max(p.i, p.closer[min(p.i+1, len(p.closer)-1)])+1).key == "from" {
		p.i++
		p.skipParens() // WEEK(MONDAY)
		return false   // the rest, from FROM on, is read as usual
	}
	if function == "convert" || function == "try_convert" {
		isType := n == 0 && p.dialect != MySQL && p.dialect != Postgres || n == 1 && p.dialect == MySQL
		if isType {
			p.skipItem()
		}
		return isType
	}
	places := partPlaces
	if p.dialect == BigQuery {
		places = bigQueryPartPlaces
	}
	place, ok := places[function]
	if !ok || place.index != n || !p.peek(0).isName() || !isDatePart(lower(p.value(p.peek(0)))) || p.dialect.in(Postgres, DuckDB, SQLite) {
		return false // those three take units as strings
	}
	arguments := 1
	for i := open + 1; i < p.closer[open]; i = max(i, p.closer[i]) + 1 {
		if p.tokens[i].key == "," {
			arguments++
		}
	}
	next := p.peek(1).key
	if arguments < place.arguments || next != "," && next != ")" && (next != "(" || p.dialect != BigQuery) {
		return false
	}
	p.skipItem()
	return true
}
