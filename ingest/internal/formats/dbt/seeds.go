package dbt

import (
	"encoding/csv"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// readSeed gives a seed the columns of its file's header, which is newer than
// any catalog, if the project's folder is at hand. The states say which file it
// was, and whether it was read.
func (p *project) readSeed(r *resource) {
	header, read := p.seedHeader(r), ""
	if len(header) > 0 {
		r.lineage, read = &sqlparse.Lineage{}, "true"
		for _, name := range header {
			r.lineage.Columns = append(r.lineage.Columns, sqlparse.Output{Name: strings.TrimSpace(name)})
		}
		r.adoptColumns()
		r.lineage = nil
	}
	p.batch.States = append(p.batch.States,
		graph.State{URN: r.urn, Key: "seed_checksum", Value: r.Checksum.get("checksum").Str}, graph.State{URN: r.urn, Key: "seed_read", Value: read})
}

// seedHeader returns nil if the file is not there to be read, as when only the target folder is imported.
func (p *project) seedHeader(r *resource) []string {
	name := path.Join(path.Dir(path.Dir(p.artifacts.name)), p.pathOf(r.node))
	if r.code != nil {
		name = r.code.file.name
	}
	f, err := p.in.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	rows := csv.NewReader(f)
	if r.Config.Delimiter != "" {
		rows.Comma, _ = utf8.DecodeRuneInString(r.Config.Delimiter)
	}
	header, _ := rows.Read() // dbt itself reports a bad file
	return header
}
