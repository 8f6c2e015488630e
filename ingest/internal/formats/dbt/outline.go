package dbt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// outline notes what decides the columns of a model whose lineage is not all known. Of SQL that cannot be read, all of it may.
func (p *project) outline(r *resource) {
	if r.lineage.Unknown == "" || r.lineage.Fails || r.compiled == nil || r.compiledSQL == "" || r.code.unresolved != "" {
		return
	}
	entries := slices.Clone(r.code.review.Unrendered.Names)
	if r.compiled.doubt.reason != "" {
		var names []string
		for _, u := range r.compiled.unknowns {
			names = append(names, u.Name)
		}
		entries, r.code.review.Unknowns = append(entries, jinjaOutline(r.RawCode)...), digests(names)
	}
	for run, sql := range r.compiled.own {
		found := p.kept.code.get("outline "+string(p.dialect)+" "+sql, nil, func() string {
			for _, form := range readable(sql) {
				if list, err := sqlparse.Outline(form, p.dialect); err == nil {
					return strings.Join(list, "")
				}
			}
			return strings.ReplaceAll(sqlparse.Normalize(sql, p.dialect), "\n", " ")
		})
		for entry := range strings.Lines(found) {
			entries = append(entries, fmt.Sprint(run, entry))
		}
	}
	r.code.review.Outline = digests(entries)
}

// jinjaOutline lists a template's tags, since what they give to an unknown macro may choose its columns.
// The tags that set values are one entry, as even a new one can take a name out of a list.
func jinjaOutline(template string) (entries []string) {
	template = jinjaComment.ReplaceAllString(template, "")
	setting, count := "", map[string]int{}
	for _, tag := range jinjaTag.FindAllString(template, -1) {
		switch tag = strings.Join(strings.Fields(strings.Trim(tag, "{}%-+")), ""); {
		case strings.HasPrefix(tag, "config("):
		case tag == "endset" || tag == "endcall": // the block's text is a value too
			entries = append(entries, namesIn(template)...)
		case strings.HasPrefix(tag, "set") || strings.HasPrefix(tag, "do"):
			setting += tag
		default:
			count[tag]++
			entries = append(entries, fmt.Sprint(count[tag], tag))
		}
	}
	return append(entries, "{%"+setting)
}
