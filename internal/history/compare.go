package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/md"
)

const (
	diffLines = 12
	lineBytes = 160
)

// compare words the differences between two records of one entity.
func (d *describer) compare(was, now *graph.Entity) {
	for _, field := range [][3]string{{"type", was.Type, now.Type}, {"name", was.Name, now.Name}, {"description", was.Description, now.Description}} {
		if field[1] != field[2] {
			d.add(now.URN, Detail, transition(field[0], field[1], field[2]))
		}
	}
	if was.Properties == now.Properties {
		return
	}
	old, fresh := maps.Collect(was.Properties.All()), maps.Collect(now.Properties.All())
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(fresh))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if old[key] != fresh[key] {
			d.property(now.URN, key, old, fresh, was.URN != now.URN)
		}
	}
}

func (d *describer) property(urn, key string, old, fresh map[string]string, moved bool) {
	was, now := old[key], fresh[key]
	switch key {
	case "position", "checksum", "column_lineage", "relation":
	case "compiled_sql":
		// A macro or a variable changed, unless it comes of something already told.
		if old["sql"] == fresh["sql"] && was != "" && now != "" && len(d.renamed) == 0 && !moved {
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
	case "input_schema", "output_schema":
		d.add(urn, Shape, strings.ReplaceAll(key, "_", " ")+" changed"+schemaChanges(was, now))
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

func (d *describer) rewrite(urn, text, was, now string) {
	d.rewritten[urn] = true
	d.entries = append(d.entries, Entry{URN: urn, Kind: Logic, Text: text, Diff: shortDiff(was, now)})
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

// schemaChanges names the top-level parameters in which two JSON Schemas differ.
func schemaChanges(was, now string) string {
	old, fresh := gjson.Get(was, "properties").Map(), gjson.Get(now, "properties").Map()
	required := func(schema, name string) bool {
		return slices.ContainsFunc(gjson.Get(schema, "required").Array(), func(r gjson.Result) bool { return r.Str == name })
	}
	var parts []string
	for name := range old {
		if _, kept := fresh[name]; !kept {
			parts = append(parts, md.Code(name)+" removed")
		}
	}
	for name, schema := range fresh {
		previous, existed := old[name]
		var what []string
		switch {
		case !existed:
			what = append(what, "added")
		case previous.Get("type").Raw != schema.Get("type").Raw:
			what = append(what, "retyped to "+md.Brief(cmp.Or(schema.Get("type").String(), "any"), 40))
		case previous.Raw != schema.Raw:
			what = append(what, "changed")
		}
		if is := required(now, name); is && !required(was, name) {
			what = append(what, "now required")
		} else if !is && required(was, name) {
			what = append(what, "now optional")
		}
		if what != nil {
			parts = append(parts, md.Code(name)+" "+strings.Join(what, " and "))
		}
	}
	if parts == nil {
		return ""
	}
	slices.Sort(parts)
	return ": " + md.List(parts, 10)
}

// shortDiff gives the first few lines that differ, marked with - and +.
func shortDiff(was, now string) string {
	was, now = strings.TrimSpace(was)+"\n", strings.TrimSpace(now)+"\n"
	unified, err := udiff.ToUnifiedDiff("", "", was, udiff.Lines(was, now), 0)
	if err != nil {
		return "(the texts could not be compared: " + err.Error() + ")"
	}
	var lines []string
	for _, hunk := range unified.Hunks {
		for _, line := range hunk.Lines {
			if mark := map[udiff.OpKind]string{udiff.Delete: "- ", udiff.Insert: "+ "}[line.Kind]; mark != "" {
				lines = append(lines, mark+md.Clip(strings.TrimSpace(line.Content), lineBytes))
			}
		}
	}
	if len(lines) > diffLines {
		lines = append(lines[:diffLines], "… and "+md.Count(len(lines)-diffLines, "more line"))
	}
	return strings.Join(lines, "\n")
}
