package sqlpipeline

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// codeFolders hold code of some kind, and name no dataset or table.
var codeFolders = strings.Fields("sql db database queries query src internal pkg app scripts examples docs store storage repository sqlc postgres mysql sqlite")

func isView(name string) bool {
	base := strings.ToLower(path.Base(name))
	return base == "view.sql" || base == "materialized_view.sql"
}

// tableOfFolder returns the table that DATASET/TABLE/query.sql stands for, or the zero name.
// A folder above those is its project if it lies in a folder called sql.
func tableOfFolder(name string) sqlparse.Name {
	parts := append([]string{"", "", "", ""}, strings.Split(name, "/")...)
	parts = parts[len(parts)-5:]
	base, n := strings.ToLower(parts[4]), sqlparse.Name{Schema: parts[2], Table: parts[3]}
	if base != "query.sql" && base != "query.py" && !isView(base) || n.Schema == "" ||
		slices.Contains(codeFolders, strings.ToLower(n.Schema)) || slices.Contains(codeFolders, strings.ToLower(n.Table)) {
		return sqlparse.Name{}
	}
	if strings.EqualFold(parts[0], "sql") {
		n.Database = parts[1]
	}
	return n
}

// target returns the table that a bare query builds, by a rule of the config or else by its folder.
func (f *file) target() (sqlparse.Name, error) {
	place := f.in.Place(f.in.Name)
	for _, pattern := range slices.Sorted(maps.Keys(f.in.QueryTables)) {
		glob, table := "**/"+strings.Trim(strings.TrimPrefix(pattern, "./"), "/"), f.in.QueryTables[pattern]
		if !doublestar.ValidatePattern(glob) {
			return sqlparse.Name{}, fmt.Errorf("the config's query_tables has %q, want a pattern such as marts/*.sql", pattern)
		} else if !doublestar.MatchUnvalidated(glob, place) {
			continue
		}
		values := map[string]string{"name": strings.TrimSuffix(path.Base(place), path.Ext(place)), "folder": path.Base(path.Dir(place))}
		if n := sqlflow.NameOf(table, values); n.Table != "" && sqlflow.IsWrittenOut(n) {
			return n, nil
		}
		return sqlparse.Name{}, fmt.Errorf("the config's query_tables gives it the table %q, want a name such as analytics.{name} or {folder}.{name}", table)
	}
	return tableOfFolder(f.in.Name), nil
}

// neighbours returns a lookup of the columns that other tables' folders declare.
func (f *file) neighbours() func(sqlparse.Name) sqlparse.Relation {
	own, known := tableOfFolder(f.in.Name), map[sqlparse.Name]sqlparse.Relation{}
	return func(n sqlparse.Name) sqlparse.Relation {
		rel, done := known[n]
		if done || n.Schema == "" {
			return rel
		}
		dir := path.Join(f.in.Name, "../../..")
		if own.Database != "" {
			dir = path.Join(dir, "..", cmp.Or(n.Database, own.Database))
		}
		for _, c := range f.declared(path.Join(dir, n.Schema, n.Table)) {
			rel.Columns = append(rel.Columns, c.Name)
		}
		known[n] = rel
		return rel
	}
}

// sample is how many files vote on a dialect.
const sample = 12

// dialect returns the dialect that a file shows for certain, or else the one that the SQL files around it show.
func (f *file) dialect(text string) sqlparse.Dialect {
	if f.side.bigQuery || strings.Contains(text, "`"+cmp.Or(tableOfFolder(f.in.Name).Database, "\x00")+".") {
		return sqlparse.BigQuery
	}
	own := sqlparse.Guess(text[:min(len(text), reader.HeadSize)])
	if sqlflow.IsDistinct(own) {
		return own
	}
	dir := path.Dir(f.in.Name)
	if tableOfFolder(f.in.Name).Table != "" {
		dir = path.Dir(path.Dir(dir))
	}
	// A claim lasts for the run, so that a folder votes once for all its files.
	key := "the dialect of " + dir
	vote := f.in.Claim(key, "")
	if vote == "" {
		vote = f.in.Claim(key, f.vote(dir))
	}
	winner, witness, _ := strings.Cut(vote, " ")
	if witness != "" {
		f.in.Watch(witness)
	}
	if d := sqlparse.Dialect(winner); sqlflow.IsDistinct(d) || own == sqlparse.Generic {
		return d
	}
	return own
}

// vote returns the dialect that most of a folder's first SQL files show, a space, and a file that shows it.
func (f *file) vote(dir string) string {
	votes, best, witness, seen := map[sqlparse.Dialect]int{}, sqlparse.Generic, "", 0
	_ = fs.WalkDir(f.in.FS, dir, func(name string, _ fs.DirEntry, _ error) error { // a file that cannot be read has no vote
		if !strings.EqualFold(path.Ext(name), ".sql") {
			return nil
		}
		if other, err := f.in.FS.Open(name); err == nil {
			head, _ := io.ReadAll(io.LimitReader(reader.Decoded(other), reader.HeadSize))
			_ = other.Close()
			d := sqlparse.Guess(string(head))
			if votes[d]++; sqlflow.IsDistinct(d) {
				votes[d] += sample
			}
			if d != sqlparse.Generic && (best == sqlparse.Generic || votes[d] > votes[best]) {
				best, witness = d, name
			}
		}
		if seen++; seen == sample {
			return fs.SkipAll
		}
		return nil
	})
	return string(best) + " " + witness
}
