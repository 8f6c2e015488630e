package sqlschema

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// The layouts in which migration tools keep their files.

// deepestSubfolder is how far below its folder a migration may lie.
const deepestSubfolder = 3

var (
	// numbered fits 0001_users, v1.2-users and 2026-01-05-120000_users.
	numbered = lazyregexp.New(`^[Vv]?(\d+(?:[._-]\d+)*)(?:[._ -]|$)`)
	// flywayName fits the versioned, baseline, undoing and repeatable files of Flyway.
	flywayName = lazyregexp.New(`^(?:([VBU])(\d+(?:[._]\d+)*)|R)__`)
	// undoing fits 1_a.down.sql, 1_a.rollback.sql and 001.undo.a.sql. A name that mayUndo may also be a description.
	undoing = lazyregexp.New(`(?i)\.(down|undo|rollback)\.\w+$|^\d+\.undo\.`)
	mayUndo = lazyregexp.New(`(?i)[_-](down|undo|rollback|revert)\.\w+$`)
	// otherLanguages are those in which the same tools take migrations.
	otherLanguages = []string{".go", ".js", ".cjs", ".mjs", ".ts", ".py", ".rb", ".java", ".kt", ".php"}
)

type folder struct {
	fsys     fs.FS
	dir      string
	children []fs.DirEntry
	head     headReader
}

func (f folder) has(name string) bool {
	return slices.ContainsFunc(f.children, func(e fs.DirEntry) bool { return e.Name() == name })
}

func mayBeMigration(name string) bool {
	base := path.Base(name)
	return numbered.MatchString(base) || flywayName.MatchString(base) || wholeSchema.MatchString(base) || base == "migration.sql" || base == "up.sql" || strings.Contains("/"+name, "/deploy/")
}

// version returns the numbers at the start of a name.
func version(name string) []string {
	text := ""
	if m := flywayName.FindStringSubmatch(name); m != nil {
		text = m[2]
	} else if m := numbered.FindStringSubmatch(name); m != nil {
		text = m[1]
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}

// compareVersions orders files by the numbers at the start of their names.
func compareVersions(a, b string) int {
	return slices.CompareFunc(version(path.Base(a)), version(path.Base(b)), func(x, y string) int {
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		return cmp.Or(len(x)-len(y), strings.Compare(x, y))
	})
}

// numbered finds migrations that are numbered files, or that each lie in a folder of their own.
func (f folder) numbered() (s series) {
	var files, folders []string
	prisma := f.has("migration_lock.toml")
	for _, child := range f.children {
		base, name := child.Name(), path.Join(f.dir, child.Name())
		switch {
		case !prisma && !strings.ContainsAny(base[:1], "0123456789Vv"):
		case child.IsDir() && (prisma || numbered.MatchString(base)):
			folders = append(folders, name)
		case child.IsDir() || !numbered.MatchString(base) || flywayName.MatchString(base):
		case isSQL(base):
			files = append(files, name)
		case slices.Contains(otherLanguages, path.Ext(base)) && !strings.HasSuffix(base, "_test.go"):
			s.foreign = append(s.foreign, name)
		}
	}
	if s.run, s.left = f.inFolders(folders); len(s.run) > 0 && len(files) == 0 {
		return s
	}
	if !f.has("atlas.sum") { // Atlas goes by the names as text
		slices.SortStableFunc(files, compareVersions)
	}
	for i, name := range files {
		paired := i > 0 && compareVersions(files[i-1], name) == 0 || i+1 < len(files) && compareVersions(files[i+1], name) == 0
		if base := path.Base(name); undoing.MatchString(base) || paired && mayUndo.MatchString(base) {
			s.left = append(s.left, name)
		} else {
			s.run = append(s.run, name)
		}
	}
	// A file that only runs a script of the same name, as db-migrate and Knex users write, is no migration of its own.
	s.foreign = slices.DeleteFunc(s.foreign, func(name string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return compareVersions(file, name) == 0 })
	})
	if f.has("atlas.sum") {
		return s.fromCheckpoint(f.head)
	}
	return s
}

// inFolders lists the migrations of Prisma and of Diesel. Both order them as text, and Diesel first drops the dashes of a version.
func (f folder) inFolders(folders []string) (up, down []string) {
	for _, dir := range folders {
		for _, file := range []string{"migration.sql", "up.sql", "down.sql"} {
			if _, err := fs.Stat(f.fsys, path.Join(dir, file)); err == nil && file == "down.sql" {
				down = append(down, path.Join(dir, file))
			} else if err == nil {
				up = append(up, path.Join(dir, file))
			}
		}
	}
	key := func(name string) string {
		dir := path.Base(path.Dir(name))
		if path.Base(name) == "up.sql" {
			number, _, _ := strings.Cut(dir, "_")
			return strings.ReplaceAll(number, "-", "")
		}
		return dir
	}
	// Small numbers with no zeros before them are meant as numbers, by the tools that allow them.
	unpadded := !f.has("migration_lock.toml") && !slices.ContainsFunc(up, func(name string) bool { return len(strings.Join(version(key(name)), "")) > 4 })
	slices.SortStableFunc(up, func(a, b string) int {
		if unpadded {
			return compareVersions(path.Dir(a), path.Dir(b))
		}
		return strings.Compare(key(a), key(b))
	})
	return up, down
}

var flywayFolders = []string{"migration", "migrations", "flyway", "sql"}

// flyway finds Flyway's migrations. Those in subfolders count too, unless two have one
// version, as they do when each subfolder is for another database.
func (f folder) flyway() series {
	own := f.flywayFiles(0, nil)
	enters := func(name string) bool {
		return len(own) > 0 || slices.Contains(flywayFolders, strings.ToLower(path.Base(f.dir))) || numbered.MatchString(name)
	}
	if s, distinct := flywaySeries(f.flywayFiles(deepestSubfolder, enters)); distinct {
		return s
	}
	s, _ := flywaySeries(own)
	return s
}

// flywayFiles lists the files with Flyway's names, to a depth, in the subfolders that enters accepts.
func (f folder) flywayFiles(depth int, enters func(name string) bool) (names []string) {
	for _, child := range f.children {
		base, name := child.Name(), path.Join(f.dir, child.Name())
		if !child.IsDir() && strings.Contains(base, "__") && flywayName.MatchString(base) && (isSQL(base) || slices.Contains(otherLanguages, path.Ext(base))) {
			names = append(names, name)
		} else if child.IsDir() && depth > 0 && base[0] != '.' && enters(base) {
			children, _ := fs.ReadDir(f.fsys, name) // the walk reports a folder that cannot be read
			names = append(names, folder{f.fsys, name, children, f.head}.flywayFiles(depth-1, func(string) bool { return true })...)
		}
	}
	return names
}

// flywaySeries orders Flyway's files: the last baseline, the versions after it, and then the repeatable files.
func flywaySeries(names []string) (s series, distinct bool) {
	byKind := map[byte][]string{}
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(compareVersions(a, b), strings.Compare(path.Base(a), path.Base(b)))
	})
	for _, name := range names {
		if kind := path.Base(name)[0]; isSQL(name) {
			byKind[kind] = append(byKind[kind], name)
		} else if kind != 'U' {
			s.foreign = append(s.foreign, name)
		}
	}
	s.left, distinct = byKind['U'], true
	baseline := ""
	if n := len(byKind['B']); n > 0 {
		baseline = byKind['B'][n-1]
		s.run, s.left = []string{baseline}, append(s.left, byKind['B'][:n-1]...)
	}
	for i, name := range byKind['V'] {
		distinct = distinct && (i == 0 || compareVersions(byKind['V'][i-1], name) != 0)
		if baseline != "" && compareVersions(name, baseline) <= 0 {
			s.left = append(s.left, name)
		} else {
			s.run = append(s.run, name)
		}
	}
	if len(s.run) > 0 {
		s.run = append(s.run, byKind['R']...)
	}
	return s, distinct
}

// sqitch finds the scripts that a Sqitch plan deploys. A change that was reworked has its earlier script under the tag that followed it.
func (f folder) sqitch() (s series) {
	if !f.has("sqitch.plan") {
		return s
	}
	plan, _ := fs.ReadFile(f.fsys, path.Join(f.dir, "sqitch.plan")) // then it has no changes
	var entries []string
	last := map[string]int{}
	for line := range strings.Lines(string(plan)) {
		if fields := strings.Fields(strings.TrimPrefix(line, "\uFEFF")); len(fields) > 0 && !strings.ContainsAny(fields[0][:1], "%#") {
			name := strings.TrimPrefix(fields[0], "+")
			last[name], entries = len(entries), append(entries, name)
		}
	}
	for i, name := range entries {
		if name == "" || name[0] == '@' {
			continue
		}
		names := []string{name}
		if last[name] > i {
			names = nil
			for _, tag := range entries[i:last[name]] {
				if strings.HasPrefix(tag, "@") {
					names = append(names, name+tag)
				}
			}
		}
		for _, name := range names {
			if _, err := fs.Stat(f.fsys, path.Join(f.dir, "deploy", name+".sql")); err == nil {
				s.run = append(s.run, path.Join(f.dir, "deploy", name+".sql"))
				break
			}
		}
	}
	s.left = []string{path.Join(f.dir, "sqitch.plan"), path.Join(f.dir, "revert"), path.Join(f.dir, "verify")}
	return s
}
