package sqlschema

import (
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// The comments by which migration tools divide a file. The first two are those of goose, sql-migrate,
// dbmate, Play, node-pg-migrate, node-sqlite, rambler, MyBatis, tern and Atlas.
var (
	upMarker   = lazyregexp.New(`(?i)^(--|# ---)\s*((\+goose|\+migrate|rambler)\s+up\b|migrate:up\b|!ups\b|up(\s+migration)?\s*$|migration\.sql --)`)
	downMarker = lazyregexp.New(`(?i)^(--|# ---)\s*((\+goose|\+migrate|rambler)\s+down\b|migrate:down\b|!downs\b|-*\s*down(\s+migration)?[\s:-]*$|//\s*@undo\b|-- create above / drop below)`)
	// archived starts another file of an Atlas archive.
	archived = lazyregexp.New(`^-- \S+\.sql --$`)
	// changeset ends the statement before it, in Liquibase's formatted SQL.
	changeset = lazyregexp.New(`(?i)^--\s*changeset\s+\S+:\S(?:.*\benddelimiter:"?([^\s"]+))?`)
)

// upwards returns a script without the sections that undo it, and with a semicolon wherever its
// tool ends a statement. Every line keeps its number.
func upwards(text string) string {
	var b strings.Builder
	b.Grow(len(text))
	down, isArchive, delimiter := false, strings.Contains(text[:min(len(text), 200)], "atlas:txtar"), ""
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		ends := strings.EqualFold(trimmed, delimiter) && delimiter != ""
		if strings.HasPrefix(trimmed, "--") || strings.HasPrefix(trimmed, "# ---") {
			ends = true
			if m := changeset.FindStringSubmatch(trimmed); m != nil {
				delimiter = strings.TrimPrefix(m[1], `\n`)
			} else if upMarker.MatchString(trimmed) {
				down = false
			} else if downMarker.MatchString(trimmed) || isArchive && archived.MatchString(trimmed) {
				down = true
			} else {
				ends = trimmed == "--> statement-breakpoint" // Drizzle
			}
		}
		switch {
		case ends:
			b.WriteString(";\n")
		case down:
			b.WriteByte('\n')
		default:
			b.WriteString(line)
		}
	}
	return b.String()
}
