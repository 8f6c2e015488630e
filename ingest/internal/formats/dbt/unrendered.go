package dbt

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/sql/sqlparse"
)

var (
	jinjaTag = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	// situation matches the Jinja whose value may be another in another run.
	situation = regexp.MustCompile(`\b(?:env_)?var\s*\(|\btarget\b`)
	// outsideSQL matches the calls whose strings are no part of a model's SQL.
	outsideSQL = regexp.MustCompile(`(?s)^\{\{-?\s*config\s*\(.*|\b(?:ref|source)\s*\([^()]*|\b(?:env_)?var\s*\([^,()]*`)
)

// namesIn lists the words of a template that may be columns: those of its SQL, and of its Jinja's strings.
func namesIn(template string) []string {
	text := jinjaTag.ReplaceAllStringFunc(jinjaComment.ReplaceAllString(prose(template), ""), func(tag string) string {
		return " " + strings.Join(eitherString.FindAllString(outsideSQL.ReplaceAllString(tag, ""), -1), " ") + " "
	})
	words := strings.FieldsFunc(strings.ToLower(sqlparse.Normalize(text, sqlparse.Generic)), func(r rune) bool { return !inIdentifier(r) })
	return sortedSet(slices.DeleteFunc(words, func(word string) bool { return !isIdentifier(word) }))
}

// noteUnrendered notes what a node names in the code that gave none of its SQL, and that another run may take.
func (r *rendering) noteUnrendered(sql []string) {
	code, own := r.node.code, ""
	left := &code.review.Unrendered
	for _, branch := range r.Skipped() {
		if m := r.macros[branch.In]; m != nil && (m.node == nil || !situation.MatchString(m.Text)) {
			continue
		}
		names, references := namesIn(branch.Text), writtenReferences(branch.Text, 0)
		if left.Names = append(left.Names, names...); branch.In == nil && (len(names) > 0 || strings.Contains(branch.Text, "{{")) {
			own += sqlparse.Normalize(jinjaComment.ReplaceAllString(branch.Text, ""), sqlparse.Generic) + "\n"
		}
		for _, ref := range references {
			id := r.idOf(ref, r.pkg.name)
			if left.Tables = append(left.Tables, id); r.leadsNowhere(ref, id) {
				code.warn(false, ref.String()+", in code that a variable or the target leaves out, names nothing in the project"+r.advice())
			}
		}
	}
	if own != "" {
		left.Digest = digests([]string{own})[0]
	}
	// A name may also wait in a string, as in {{ ', note' if var('wide') }}.
	if raw := r.node.RawCode; strings.Contains(raw, "if") && (strings.Contains(raw, "var") || strings.Contains(raw, "target")) {
		rendered := strings.FieldsFunc(strings.ToLower(strings.Join(sql, " ")), func(r rune) bool { return !inIdentifier(r) })
		inStrings := namesIn(strings.Join(jinjaTag.FindAllString(jinjaComment.ReplaceAllString(raw, ""), -1), ""))
		left.Names = append(left.Names, slices.DeleteFunc(inStrings, func(name string) bool { return slices.Contains(rendered, name) })...)
	}
	left.Names, left.Tables = sortedSet(left.Names), sortedSet(left.Tables)
}

// digests returns a short digest of each text, in order and once each.
func digests(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, fmt.Sprintf("%.5x", sha256.Sum256([]byte(text))))
	}
	return sortedSet(all)
}
