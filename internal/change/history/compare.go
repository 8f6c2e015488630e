package history

import (
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/change/contract"
	"github.com/sextant/sextant/internal/text/md"
)

const (
	diffLines = 12
	lineBytes = 160
)

// compare words the differences between two records of one entity.
func (d *describer) compare(was, now *graph.Entity) {
	told := d.contracts(was, now)
	for _, field := range [][3]string{{"type", was.Type, now.Type}, {"name", was.Name, now.Name}, {"description", was.Description, now.Description}} {
		if field[1] != field[2] && !slices.Contains(told, field[0]) {
			d.add(now.URN, Detail, transition(field[0], field[1], field[2]))
			d.keepLong(len(d.entries)-1, field[1], field[2])
		}
	}
	if was.Properties == now.Properties {
		return
	}
	old, fresh := maps.Collect(was.Properties.All()), maps.Collect(now.Properties.All())
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(fresh))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if old[key] != fresh[key] && !slices.Contains(told, key) {
			d.property(now.URN, key, old, fresh, was.URN != now.URN)
		}
	}
}

func (d *describer) property(urn, key string, old, fresh map[string]string, moved bool) {
	was, now := old[key], fresh[key]
	defer d.keepLong(len(d.entries), was, now)
	switch key {
	case "position", "checksum", "column_lineage", "relation", contract.Property:
	case "compiled_sql":
		// A macro or a variable changed, unless it comes of something already told.
		if old[graph.KeySQL] == fresh[graph.KeySQL] && was != "" && now != "" && len(d.renamed) == 0 && !moved {
			d.rewrite(urn, "compiled SQL changed", was, now)
		}
	case "sql":
		d.rewrite(urn, "SQL changed", was, now)
	case "data_type":
		kind := Shape
		if was == "" || now == "" { // it became known or unknown, which breaks nothing
			kind = Detail
		}
		d.add(urn, kind, transition("type", was, now))
	case "in_sql":
		d.add(urn, Addition, "column is in the SQL again")
	case "missing_columns":
		if now == "" {
			d.add(urn, Detail, "it no longer names a column that does not exist")
		} else {
			d.add(urn, Condition, "it now names columns that do not exist: "+md.Code(md.Brief(now, 300)))
		}
	case "status", "freshness":
		text := transition(key, was, now)
		if message := fresh[key+"_message"]; message != "" {
			text += ": " + md.Brief(message, 300)
		}
		d.add(urn, Condition, text)
	case "status_message", "freshness_message":
		if check := strings.TrimSuffix(key, "_message"); old[check] == fresh[check] && now != "" {
			d.add(urn, Condition, check+" is still "+md.Brief(fresh[check], 40)+", now with: "+md.Brief(now, 300))
		}
	default:
		d.add(urn, Detail, transition("property "+md.Brief(key, 60), was, now))
	}
}

// keepLong gives the entries from one on the whole of a value that is too long for their line.
func (d *describer) keepLong(from int, was, now string) {
	for i := from; i < len(d.entries) && max(len(was), len(now)) > lineBytes; i++ {
		d.entries[i].Texts = &Rewrite{was, now}
	}
}

func (d *describer) rewrite(urn, text, was, now string) {
	d.rewritten[urn] = true
	d.entries = append(d.entries, Entry{URN: urn, Kind: Logic, Text: text, Diff: ShortDiff(was, now), Texts: &Rewrite{was, now}})
}

func transition(what, was, now string) string {
	show := func(value string) string { return md.Code(md.Brief(value, lineBytes)) }
	switch {
	case was == "":
		return what + " set to " + show(now)
	case now == "":
		return what + " removed; it was " + show(was)
	default:
		return what + " changed from " + show(was) + " to " + show(now)
	}
}
