package contract

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

// enums compares two sorted lists of values. An empty one allows all.
func enums(was, now []string) (differences []difference) {
	only := func(in, notIn []string) string {
		var values []string
		for _, value := range in {
			if _, found := slices.BinarySearch(notIn, value); !found {
				values = append(values, show(value))
			}
		}
		return md.List(values, 8)
	}
	lost, gained := only(was, now), only(now, was)
	switch {
	case len(was) == 0 && len(now) > 0:
		return one(narrowed, "is now limited to "+gained)
	case len(now) == 0 && len(was) > 0:
		return one(widened, "is no longer limited to "+lost)
	}
	if lost != "" {
		differences = one(narrowed, "can no longer be "+lost)
	}
	if gained != "" {
		differences = append(differences, one(widened, "can now be "+gained)...)
	}
	return differences
}

// bounded holds, for each type, the keywords of its lower and upper bound.
var bounded = map[string][2]string{
	"integer": {"minimum", "maximum"}, "number": {"minimum", "maximum"}, "string": {"minLength", "maxLength"},
	"array": {"minItems", "maxItems"}, "object": {"minProperties", "maxProperties"},
}

// limits compares the keywords that narrow a type.
func limits(t string, was, now []toolschema.Limit) (differences []difference) {
	if len(was)+len(now) == 0 {
		return nil
	}
	for i, keyword := range bounded[t] {
		if keyword == "" { // the type has no bounds
			break
		}
		a, b := boundOf(t, was, keyword, i == 1), boundOf(t, now, keyword, i == 1)
		if words := "has its " + keyword + " " + transition(a.text, b.text); b.tighter(a) {
			differences = append(differences, one(narrowed, words)...)
		} else if a.tighter(b) {
			differences = append(differences, one(widened, words)...)
		}
	}
	for _, keyword := range map[string][]string{"string": {"pattern", "format"}, "integer": {"multipleOf", "format"}, "number": {"multipleOf", "format"}, "array": {"uniqueItems"}}[t] {
		a, b := valuesOf(was, keyword), valuesOf(now, keyword)
		if a != b {
			differences = append(differences, one(direction(keyword, a, b), "has its "+keyword+" "+transition(a, b))...)
		}
	}
	return differences
}

// widerFormats gives, for a format of numbers, the next ones that hold each of its values exactly.
var widerFormats = map[string][]string{
	"int8": {"int16"}, "int16": {"int32", "float"}, "int32": {"int64", "double-int"}, "double-int": {"int64", "double"},
	"uint8": {"uint16", "int16"}, "uint16": {"uint32", "int32"}, "uint32": {"uint64", "double-int"}, "float": {"double"},
}

func fitsIn(format, other string) bool {
	return slices.ContainsFunc(widerFormats[format], func(wider string) bool { return wider == other || fitsIn(wider, other) })
}

func direction(keyword, was, now string) how {
	switch {
	case was == "", keyword == "multipleOf" && divides(was, now), keyword == "format" && fitsIn(now, was):
		return narrowed
	case now == "", keyword == "multipleOf" && divides(now, was), keyword == "format" && fitsIn(was, now):
		return widened
	case keyword == "pattern":
		return changed
	}
	return retyped
}

func divides(a, b string) bool {
	x, xOK := new(big.Rat).SetString(a)
	y, yOK := new(big.Rat).SetString(b)
	return xOK && yOK && x.Sign() != 0 && y.Quo(y, x).IsInt()
}

func valuesOf(limits []toolschema.Limit, keyword string) string {
	var values []string
	for _, l := range limits {
		if l.Keyword == keyword {
			values = append(values, gjson.Parse(l.Value).String())
		}
	}
	slices.Sort(values)
	return strings.Join(slices.Compact(values), " and ")
}

// bound is one end of a range. An upper one is negated, so that the greater is the tighter.
type bound struct {
	at        float64
	exclusive bool
	text      string // empty if there is no bound
}

func (b bound) tighter(than bound) bool {
	return b.at > than.at || b.at == than.at && b.exclusive && !than.exclusive
}

// maxSafeInteger is what zod writes as the bounds of an integer that has none.
const maxSafeInteger = 1<<53 - 1

func boundOf(t string, limits []toolschema.Limit, keyword string, upper bool) bound {
	tightest := bound{at: math.Inf(-1)}
	strict := "exclusiveM" + keyword[1:]
	for _, l := range limits {
		at, err := strconv.ParseFloat(l.Value, 64)
		if err != nil || l.Keyword != keyword && l.Keyword != strict {
			continue
		}
		// Draft 4 has exclusiveMinimum as a flag on minimum.
		b := bound{at, l.Keyword == strict || slices.Contains(limits, toolschema.Limit{Keyword: strict, Value: "true"}), l.Value}
		if upper {
			b.at = -b.at
		}
		if b.exclusive {
			b.text += " (exclusive)"
		}
		if t == "integer" && b.exclusive {
			b.at, b.exclusive = math.Floor(b.at)+1, false
		}
		vacuous := b.at <= -maxSafeInteger || !upper && keyword != "minimum" && b.at <= 0
		if !vacuous && b.tighter(tightest) {
			tightest = b
		}
	}
	return tightest
}

// unread compares the keywords that are only known by their text.
func unread(was, now []toolschema.Limit) []difference {
	balance := map[toolschema.Limit]int{} // a bit for each version that has it
	for i, list := range [][]toolschema.Limit{was, now} {
		for _, l := range list {
			if l.Value = canonical(l.Value); l != (toolschema.Limit{Keyword: "propertyNames", Value: `{"type":"string"}`}) { // as all keys are
				balance[l] |= 1 << i
			}
		}
	}
	keywords := map[string]bool{}
	for l, sides := range balance {
		if sides != 3 {
			keywords[md.Code(l.Keyword)] = true
		}
	}
	if len(keywords) == 0 {
		return nil
	}
	return one(changed, "changed in "+strings.Join(slices.Sorted(maps.Keys(keywords)), ", ")+", which cannot be judged")
}
