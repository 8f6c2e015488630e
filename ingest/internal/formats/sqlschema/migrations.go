package sqlschema

import (
	"cmp"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/reader"
)

var (
	// numbered fits 0001_users, V1_2__users and 2026-01-05-120000_users.
	numbered   = regexp.MustCompile(`^[Vv]?(\d+(?:[._-]\d+)*)(?:[._ -]|$)`)
	repeatable = regexp.MustCompile(`^R__`)
	undoing    = regexp.MustCompile(`(?i)^U\d[\d._]*__|(^|[._-])(down|undo|rollback)\.\w+$`)
	// downMarker starts the undoing half of a file of goose, sql-migrate, dbmate, tern or Play.
	downMarker = regexp.MustCompile(`(?im)^(--\s*(\+goose\s+down|\+migrate\s+down|migrate:down|!downs)\b|---- create above / drop below ----|# --- !downs)`)
)

// series lists a folder's migrations in the order in which they run, and the
// files that undo them. Each is a numbered file, or lies in a numbered folder.
func series(fsys fs.FS, dir string) (up, down []string) {
	children, _ := fs.ReadDir(fsys, dir) // the walk reports a folder that cannot be read
	children = slices.DeleteFunc(children, func(e fs.DirEntry) bool {
		return !strings.ContainsAny(e.Name()[:1], "0123456789VvRU") && !isSQL(e.Name())
	})
	slices.SortStableFunc(children, func(a, b fs.DirEntry) int { return compareVersions(a.Name(), b.Name()) })
	var last []string
	for _, child := range children {
		base, name := child.Name(), path.Join(dir, child.Name())
		switch {
		case child.IsDir() && numbered.MatchString(base):
			for _, file := range []string{"migration.sql", "up.sql", "down.sql"} {
				if _, err := fs.Stat(fsys, path.Join(name, file)); err == nil && file == "down.sql" {
					down = append(down, path.Join(name, file))
				} else if err == nil {
					up = append(up, path.Join(name, file))
				}
			}
		case child.IsDir() || !isSQL(base):
		case undoing.MatchString(base):
			down = append(down, name)
		case numbered.MatchString(base):
			up = append(up, name)
		case repeatable.MatchString(base):
			last = append(last, name)
		}
	}
	if len(up) == 0 {
		return nil, nil
	}
	return append(up, last...), down
}

func compareVersions(a, b string) int {
	version := func(name string) []string {
		m := numbered.FindStringSubmatch(name)
		if m == nil {
			return nil
		}
		return strings.FieldsFunc(m[1], func(r rune) bool { return r < '0' || r > '9' })
	}
	return slices.CompareFunc(version(a), version(b), func(x, y string) int {
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		return cmp.Or(len(x)-len(y), strings.Compare(x, y))
	})
}

// isMigrations tells migrations from other numbered files: queries, templates
// and dated dumps.
func isMigrations(names []string, head func(string) ([]byte, error)) bool {
	dumps, defines := 0, false
	for _, name := range names {
		text, _ := head(name) // reading it in full reports the error
		if banner.Match(text) && definition.Match(text) {
			dumps++
		}
		defines = defines || recognize(name, text)
	}
	return defines && dumps < 2
}

// survey makes a folder of migrations one import, which starts at the first.
func survey(f reader.Folder) reader.Survey {
	up, down := series(f.FS, f.Dir)
	if !isMigrations(up, f.Head) {
		return reader.Survey{}
	}
	s := reader.Survey{Main: up[0], Skip: map[string]string{}}
	for _, name := range slices.Concat(up, down) {
		s.Skip[name] = ""
	}
	return s
}

// seriesFrom returns the migrations of which the input is the first, if it is, and their folder.
func seriesFrom(in *reader.Input) (dir string, names []string) {
	head := func(name string) ([]byte, error) {
		f, err := in.FS.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		return io.ReadAll(io.LimitReader(reader.Decoded(f), reader.HeadSize))
	}
	if !numbered.MatchString(path.Base(in.Name)) && !numbered.MatchString(path.Base(path.Dir(in.Name))) {
		return "", nil
	}
	for _, dir := range []string{path.Dir(in.Name), path.Dir(path.Dir(in.Name))} {
		if up, _ := series(in.FS, dir); len(up) > 0 && up[0] == in.Name && isMigrations(up, head) {
			return dir, up
		}
	}
	return "", nil
}

// folderOrigin names migrations by their folder, which outlasts any one of them.
func folderOrigin(in *reader.Input, dir string) string {
	file := "/" + strings.TrimPrefix(in.Name, dir+"/")
	return strings.TrimSuffix(strings.TrimSuffix(in.Origin(""), file), filepath.FromSlash(file))
}

// upwards cuts off the part of a migration that undoes it.
func upwards(text string) string {
	if at := downMarker.FindStringIndex(text[:min(len(text), plainSize)]); at != nil {
		return text[:at[0]]
	}
	return text
}
