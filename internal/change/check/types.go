package check

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
	"github.com/sextant/sextant/internal/text/md"
)

// sqlType is a column's type, whatever it is called.
type sqlType struct {
	family   string // in which one type can stand for another, if it is wide enough
	width    int    // its place in the family
	limits   []int  // its length, or its digits before and after the point
	unsigned bool
	national bool     // it holds any character, whatever the database's code page
	arrays   int      // its dimensions
	members  []string // of an enum or a set
}

// families list each type's spellings, from the narrowest type on.
var families = map[string][]string{
	"number": {
		"tinyint,int1", "smallint,int2,smallserial", "mediumint", "int,integer,int4,serial", "bigint,int8,int64,long,bigserial", "hugeint",
		"numeric,decimal,dec,number", "bignumeric,bigdecimal", "real,float4", "float,double,double precision,float8,float64",
	},
	"text":    {"char,character,nchar,bpchar", "varchar,character varying,nvarchar,varchar2,text,string", "mediumtext", "longtext"},
	"binary":  {"binary", "varbinary,blob,bytea,bytes", "mediumblob", "longblob"},
	"time":    {"date", "timestamp,timestamp without time zone,datetime,timestamp_ntz,datetime2", "timestamptz,timestamp with time zone,timestamp_tz"},
	"boolean": {"bool,boolean"},
}

var typeLimits = lazyregexp.New(`\s*\(\s*(\d+|max)\s*(?:,\s*(\d+)\s*)?\)`)

var (
	arraySuffix = lazyregexp.New(`\s*(\[\d*\]| array)$`)
	wrapper     = lazyregexp.New(`^(array|nullable|lowcardinality)\s*[<(](.*)[>)]$`)
	enumeration = lazyregexp.New(`(?i)^(enum|set)\d*\s*\(`)
	member      = lazyregexp.New(`'(?:[^']|'')*'`)
	// spelledOut are the types whose names give a length or a sign.
	spelledOut = map[string]string{
		"tinytext": "varchar(255)", "tinyblob": "varbinary(255)", "int16": "smallint", "int32": "int", "float32": "real",
		"uint8": "tinyint unsigned", "uint16": "smallint unsigned", "uint32": "int unsigned", "uint64": "bigint unsigned",
	}
)

// These are places among the numbers.
const lastInteger, firstFloat = 5, 8

// exactUpTo gives, for each floating-point type, the place of the widest integer that it holds without rounding.
var exactUpTo = []int{2, 3}

func parseType(text string) sqlType {
	var t sqlType
	if m := enumeration.FindStringSubmatch(text); m != nil {
		return sqlType{family: strings.ToLower(m[1]), members: member.FindAllString(text, -1), arrays: len(arraySuffix.FindAllString(text, 1))}
	}
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	for ; arraySuffix.MatchString(text); t.arrays++ {
		text = arraySuffix.ReplaceAllString(text, "")
	}
	for m := wrapper.FindStringSubmatch(text); m != nil; m = wrapper.FindStringSubmatch(text) {
		if text = strings.TrimSpace(m[2]); m[1] == "array" {
			t.arrays++
		}
	}
	if fields := sqlparse.Fields(text, sqlparse.Generic); fields != nil { // each field is judged as a column
		t.family = "struct"
		return t
	}
	text, t.unsigned = strings.CutSuffix(strings.TrimSuffix(cmp.Or(spelledOut[text], text), " zerofill"), " unsigned")
	if m := typeLimits.FindStringSubmatch(text); m != nil {
		text = strings.Replace(text, m[0], "", 1)
		if digits, err := strconv.Atoi(m[1]); err == nil {
			scale, _ := strconv.Atoi(m[2]) // none is 0
			t.limits = []int{digits - scale, scale}
		}
	}
	t.family, t.national = strings.ReplaceAll(text, " ", ""), text == "nchar" || text == "nvarchar"
	for family, types := range families {
		if i := slices.IndexFunc(types, func(spellings string) bool { return slices.Contains(strings.Split(spellings, ","), text) }); i >= 0 {
			t.family, t.width = family, i
		}
	}
	if t.family == "number" && t.width <= lastInteger {
		t.limits = nil // MySQL's int(11) only says how to show it
	}
	return t
}

// holds reports whether every value of another type fits in this one.
func (t sqlType) holds(o sqlType) bool {
	switch {
	case t.arrays != o.arrays:
		return false
	case o.family == "enum" && t.family == "text":
		return t.limits == nil || !slices.ContainsFunc(o.members, func(m string) bool { return len(m)-len("''") > t.limits[0] })
	case t.family != o.family || t.width < o.width, t.unsigned && !o.unsigned, o.unsigned && !t.unsigned && t.width == o.width:
		return false
	case o.national && !t.national, t.family == "number" && t.width >= firstFloat && o.width < firstFloat && o.width > exactUpTo[t.width-firstFloat]:
		return false
	case o.members != nil:
		return !slices.ContainsFunc(o.members, func(m string) bool { return !slices.Contains(t.members, m) })
	case t.limits == nil:
		return true
	case o.limits == nil:
		return t.width > o.width && (t.family == "time" || t.family == "number" && o.width <= lastInteger && t.limits[0] >= []int{3, 5, 8, 10, 19, 39}[o.width])
	}
	return t.limits[0] >= o.limits[0] && t.limits[1] >= o.limits[1]
}

var cast = lazyregexp.New(`(?i)^(?:(?:try_|safe_)?cast\s*\(.*\sas\s+(\w[\w ]*(?:\([\d, ]+\))?)\s*\)|(?:[\w."]+|\w*\([^()]*\))\s*::\s*(\w[\w ]*(?:\([\d, ]+\))?))$`)

// castType returns the type that a column's SQL ends by casting it to, or "".
func (v *version) castType(urn string) string {
	for _, e := range v.inputs[urn] {
		if m := cast.FindStringSubmatch(e.Properties.Get(graph.KeyExpression)); m != nil {
			return strings.TrimSpace(m[1] + m[2])
		}
	}
	return ""
}

// types returns a column's earlier and later type, if both are known and differ.
func (t *tables) types(urn string) (was, now string, differ bool) {
	old, fresh := t.was.nodes[tableOf(urn)], t.now.nodes[tableOf(urn)]
	if old == nil || fresh == nil || !old.has(urn) || !fresh.has(urn) {
		return "", "", false
	}
	before, after := old.columns[urn].Properties, fresh.columns[urn].Properties
	was, now = before.Get(graph.KeyDataType), after.Get(graph.KeyDataType)
	if before.List(graph.KeyValues) != nil && (after.List(graph.KeyValues) != nil || was != now) { // an enum is its values, whatever its name
		was, now = withValues(before), withValues(after)
	}
	listed := func(p graph.Properties) bool { return p.Get(graph.KeyPosition) != "" && p.Get(graph.KeyInferred) == "" }
	if to := t.now.castType(urn); t.rewritten[old.URN] && to != "" && to != t.was.castType(urn) { // the SQL outranks the catalog
		was, now = cmp.Or(t.was.castType(urn), was), to
	} else if t.isDBT && listed(before) != listed(after) { // what is documented is seldom spelled as the warehouse does
		return "", "", false
	}
	if was == "" || now == "" || was == now {
		return "", "", false
	}
	a, b := parseType(was), parseType(now)
	return was, now, !a.holds(b) || !b.holds(a)
}

// withValues spells a column's type as MySQL would, if it is an enum that has a name.
func withValues(p graph.Properties) string {
	values, name := p.List(graph.KeyValues), p.Get(graph.KeyDataType)
	if values == nil {
		return name
	}
	for i, v := range values {
		values[i] = "'" + strings.ReplaceAll(v, "'", "''") + "'"
	}
	return "enum(" + strings.Join(values, ", ") + ")" + arraySuffix.FindString(name)
}

func (t *tables) judgeType(j *judge, urn string) {
	was, now, differ := t.types(urn)
	if !differ || slices.ContainsFunc(t.now.inputs[urn], func(e graph.Edge) bool {
		_, _, follows := t.types(e.Source)
		return follows && !t.rewritten[tableOf(urn)]
	}) {
		return
	}
	f := Finding{Kind: "column-retyped", Change: "type changed from " + md.Code(was) + " to " + md.Code(now), Verdict: Safe}
	id, a, b := j.after.Lookup(urn), parseType(was), parseType(now)
	users := impact.ColumnUsers(j.after, id, nil)
	switch {
	case b.holds(a):
		f.Kind, users = "column-widened", relying(users)
	case !t.isDBT || a.family != b.family && computedFrom(j.after, id):
		f.Verdict = Breaking
	case len(users) > 0:
		f.Verdict, users = Risky, relying(users)
	}
	if f.Verdict == Breaking {
		j.addMentioned(f, id, users, j.mentions(id))
	} else {
		j.add(f, id, users)
	}
}

// computedFrom reports whether anything does more with a column, or a copy of it, than pass it on or test it.
func computedFrom(g *graph.Graph, column graph.ID) (found bool) {
	g.Walk(graph.Walk{From: []graph.ID{column}, Direction: graph.Downstream, Depth: maxSteps, Step: func(from, to graph.ID) bool {
		copied := slices.ContainsFunc(g.Between(from, to), func(l graph.Link) bool {
			transform := l.Properties.Get(graph.KeyTransform)
			return graph.Transform(transform).KeepsValues()
		})
		found = found || !copied && g.Type(to) != graph.KindTest
		return copied
	}})
	return found
}
