package orm

import (
	"github.com/sextant/sextant/ingest/internal/formats/sqlschema"
	"github.com/sextant/sextant/ingest/internal/sourcefile"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

var (
	takesAway = lazyregexp.New(`(?i)\b(drop|rename)\s`)
	holdsDDL  = lazyregexp.New(`(?im)(^|;)\s*(create|alter|drop|rename)\s+((unique|materialized|or\s+replace)\s+)?(table|view|index)\s`)
)

// Alterations lists the DDL in the strings of a source file that may drop or rename something, wherever its
// tables are created. It leaves out what undoes a migration or tears down, and a file that cannot be lexed.
func Alterations(name string, text []byte) []sqlschema.Fragment {
	if !sourcefile.IsApplication(name) || followsModels(text) || !takesAway.Match(text) {
		return nil
	}
	fragments, _ := fragmentsOf(name, text, holdsDDL.MatchString)
	return withoutTeardown(name, fragments)
}
