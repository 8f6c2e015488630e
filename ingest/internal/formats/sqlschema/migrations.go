package sqlschema

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// A series is the migrations of one folder.
type series struct {
	run     []string // in the order in which they run on an empty database
	left    []string // those that undo others, or that a baseline stands in for
	foreign []string // those in another language than SQL
	// contained are the releases, oldest first, that a whole schema stands in for.
	contained [][]string
}

type headReader func(name string) ([]byte, error)

// seriesIn returns a folder's migrations, by the rules of the tool whose layout it has. It has none to run if it is no such folder.
func seriesIn(fsys fs.FS, dir string, head headReader) series {
	children, _ := fs.ReadDir(fsys, dir) // the walk reports a folder that cannot be read
	f := folder{fsys, dir, children, head}
	for _, layout := range []func() series{f.sqitch, f.flyway, f.numbered, f.releases} {
		if s := layout(); len(s.run) > 0 && isMigrations(s.run, head) {
			return s
		}
	}
	return series{}
}

// isMigrations tells migrations from other numbered files: queries, templates
// and dated dumps.
func isMigrations(names []string, head headReader) bool {
	dumps, defines := 0, false
	for _, name := range names {
		text, _ := head(name) // reading it in full reports the error
		if banner.Match(text) && definition.Match(text) {
			dumps++
		}
		defines = defines || recognize(name, []byte(withoutTemplatedSchemas(string(text))))
	}
	return defines && dumps < 2
}

var templatedSchema = lazyregexp.New(`([\s(,'=])(?:(?:"\{\{[^{}\n]*\}\}"|\x60\{\{[^{}\n]*\}\}\x60|\{\{[^{}\n]*\}\})\.)+`)

// withoutTemplatedSchemas drops a schema that a template fills in, as in {{ .Schema }}.users, so that it is taken for the default one.
func withoutTemplatedSchemas(text string) string {
	if !strings.Contains(text, "{{") || otherTools.MatchString(text) {
		return text
	}
	return templatedSchema.ReplaceAllString(text, "$1")
}

// survey makes a folder of migrations one import, which starts at the first.
func survey(f reader.Folder) reader.Survey {
	found := seriesIn(f.FS, f.Dir, f.Head)
	if len(found.run) == 0 {
		return reader.Survey{}
	}
	s := reader.Survey{Main: found.run[0], Skip: map[string]string{}}
	for _, name := range slices.Concat(found.run, found.left) {
		s.Skip[name] = ""
	}
	return s
}

// seriesFrom returns the migrations of which the input is the first, if it is, and their folder.
func seriesFrom(in *reader.Input) (dir string, s series) {
	head := func(name string) ([]byte, error) {
		f, err := in.FS.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return io.ReadAll(io.LimitReader(reader.Decoded(f), reader.HeadSize))
	}
	if !mayBeMigration(in.Name) {
		return "", series{}
	}
	var dirs []string
	for dir := in.Name; dir != "." && len(dirs) <= deepestSubfolder; dirs = append(dirs, dir) {
		dir = path.Dir(dir)
	}
	for _, dir := range slices.Backward(dirs) { // as a walk meets them
		if s := seriesIn(in.FS, dir, head); len(s.run) > 0 && s.run[0] == in.Name {
			return dir, s
		}
	}
	return "", series{}
}

// folderOrigin names migrations by their folder, which outlasts any one of them.
func folderOrigin(in *reader.Input, dir string) string {
	file := "/" + strings.TrimPrefix(in.Name, dir+"/")
	return strings.TrimSuffix(strings.TrimSuffix(in.Origin(""), file), filepath.FromSlash(file))
}

// fromCheckpoint leaves out what comes before Atlas's last checkpoint, which holds all of it.
func (s series) fromCheckpoint(head headReader) series {
	for i, name := range slices.Backward(s.run) {
		if text, _ := head(name); bytes.Contains(text, []byte("-- atlas:checkpoint")) { // reading it in full reports the error
			return series{run: s.run[i:], left: slices.Concat(s.left, s.run[:i]), foreign: s.foreign}
		}
	}
	return s
}

var declaration = lazyregexp.New(`(?:provider|"dialect")\s*[=:]\s*"(\w+)"`)

// declaredDialect returns the dialect that Prisma or Drizzle has noted beside its migrations, or Generic.
func declaredDialect(in *reader.Input, dir string) sqlparse.Dialect {
	for _, name := range []string{"migration_lock.toml", "meta/_journal.json"} {
		text, _ := fs.ReadFile(in.FS, path.Join(dir, name)) // most folders have neither
		if m := declaration.FindSubmatch(text); m != nil && dir != "" {
			return sqlparse.DialectOf(strings.NewReplacer("cockroachdb", "postgres", "pg", "postgres", "turso", "sqlite").Replace(string(m[1])))
		}
	}
	return sqlparse.Generic
}
