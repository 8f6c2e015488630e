package sqlpipeline

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/sqlflow"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// sidecar is what the YAML beside a query says of it.
type sidecar struct {
	file     string
	settings *tree.Node
	dag      *tree.Node // the id of the DAG that runs it
	columns  []sqlflow.Column
	bigQuery bool
}

// exists returns the path of the first of some files beside the input, or "".
func (f *file) exists(names ...string) string {
	for _, name := range names {
		name = path.Join(path.Dir(f.in.Name), name)
		f.in.Watch(name)
		if _, err := fs.Stat(f.in.FS, name); err == nil {
			return name
		}
	}
	return ""
}

// sidecar reads the YAML that has the query's name or, in a table's own folder, metadata.yaml and schema.yaml.
func (f *file) sidecar() (s sidecar) {
	stem := strings.TrimSuffix(path.Base(f.in.Name), path.Ext(f.in.Name))
	names := []string{stem + ".yaml", stem + ".yml"}
	if tableOfFolder(f.in.Name).Table != "" {
		names, s.columns = append([]string{"metadata.yaml", "metadata.yml"}, names...), f.declared(path.Dir(f.in.Name))
	} else if stem == "script" {
		names = append(names, "metadata.yaml")
	}
	if s.file = f.exists(names...); s.file == "" {
		return s
	}
	var err error
	if s.settings, err = f.yaml(s.file); err != nil {
		f.Gap(graph.Gap{Code: graph.GapStatement, Message: "the YAML beside a query could not be read: " + err.Error()}, s.file, 1)
	}
	s.bigQuery = s.settings.Get("bigquery") != nil
	if dag := cmp.Or(s.settings.Get("scheduling", "dag_name"), s.settings.Get("dag_id"), s.settings.Get("dag")); dag.Text() != "" {
		s.dag = dag
	}
	return s
}

func (f *file) yaml(name string) (*tree.Node, error) {
	text, err := f.in.ReadFile(name, tree.MaxBytes)
	if err != nil {
		return nil, err
	}
	docs, err := tree.Parse(text)
	if err != nil || len(docs) == 0 {
		return nil, reader.In(name, err)
	}
	return docs[0], nil
}

// declared returns the columns in a folder's schema.yaml, which has the form of a BigQuery schema.
func (f *file) declared(dir string) (columns []sqlflow.Column) {
	schema, _ := f.yaml(path.Join(dir, "schema.yaml")) // without it the columns stay unknown, and the lineage says so
	for _, field := range schema.Get("fields").Items() {
		if field.Get("name").Text() == "" { // it includes others from elsewhere
			return nil
		}
		columns = append(columns, sqlflow.Column{Name: field.Get("name").Text(), Type: field.Get("type").Text(), Description: field.Get("description").Prose()})
	}
	return columns
}

// attach gives an entity the description, the schedule and the owners in a sidecar.
func (f *file) attach(s sidecar, e *graph.Entity, values map[string]any) {
	e.Description = s.settings.Get("description").Prose()
	values[graph.KeySchedule] = cmp.Or(s.settings.Get("schedule"), s.settings.Get("schedule_interval"), s.settings.Get("labels", "schedule")).Prose()
	if s.settings.Get("deprecated").Text() == "true" {
		values[graph.KeyDeprecated] = true
	}
	for _, owner := range cmp.Or(s.settings.Get("owners"), s.settings.Get("owner")).Items() {
		if owner.Text() != "" {
			urn := naming.Owner(owner.Text())
			if !strings.Contains(owner.Text(), "@") { // an address means the same whatever else is imported
				urn = f.Refer(reader.Reference{Text: owner.Text(), Role: reader.Owner})
			}
			f.Edges = append(f.Edges, graph.Edge{Source: e.URN, Target: urn, Type: graph.EdgeOwnedBy})
			f.Locate(e.URN, urn, s.file, owner.Line)
		}
	}
}
