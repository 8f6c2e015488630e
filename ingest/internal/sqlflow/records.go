package sqlflow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/lineage"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/redact"
)

// line turns a line of the script into one of its file.
func (f *Flow) line(n int) int { return max(1, f.Line) + max(1, n) - 1 }

func (f *Flow) link(x *reader.Extract, source, typ, target string, line int) {
	if source != "" && target != "" && source != target {
		x.Edges = append(x.Edges, graph.Edge{Source: source, Target: target, Type: typ})
		x.Locate(source, target, f.File, f.line(line))
	}
}

// feed adds the edges from what a step reads to the columns of a table, and returns the columns that they start at.
func (f *Flow) feed(x *reader.Extract, table string, s Step) map[string]bool {
	lines, fed := map[string]int{}, map[string]bool{}
	for _, c := range slices.Backward(s.Columns) {
		lines[graph.ColumnURN(f.URN(c.Table), c.Column)], lines[f.URN(c.Table)] = c.Line, c.Line
	}
	for _, use := range s.Reads {
		lines[f.URN(use.Name)] = use.Line
	}
	for _, e := range lineage.Edges(table, s.Lineage, f.URN) {
		from, _, _ := graph.SplitColumn(e.Source)
		x.Edges, fed[e.Source] = append(x.Edges, e), true
		x.Locate(e.Source, e.Target, f.File, f.line(cmp.Or(lines[e.Source], lines[from], s.Line)))
	}
	return fed
}

// Run adds the edges of a job or a query that runs some steps: to the tables that it reads and writes, and
// between their columns. It returns the reason why the columns that it uses are not all known, if there is one.
func (f *Flow) Run(x *reader.Extract, runner string, steps []Step) (unknown string) {
	for _, s := range steps {
		for _, use := range s.Reads {
			f.link(x, runner, graph.EdgeReads, f.URN(use.Name), use.Line)
		}
		var fed map[string]bool
		if target := f.URN(s.Target); target != "" {
			f.link(x, runner, graph.EdgeWrites, target, s.Line)
			fed = f.feed(x, target, s)
			for _, c := range s.Lineage.Columns { // it fails without the columns that it fills
				if s.Verb != sqlparse.Create && !c.Unnamed {
					f.link(x, graph.ColumnURN(target, c.Name), graph.EdgeFeeds, runner, s.Line)
				}
			}
		}
		for _, c := range s.Columns {
			if table := f.URN(c.Table); table != "" && !isUnknown(c.Column) && !fed[graph.ColumnURN(table, c.Column)] {
				f.link(x, graph.ColumnURN(table, c.Column), graph.EdgeFeeds, runner, c.Line)
			}
		}
		unknown = cmp.Or(unknown, s.Lineage.Unknown)
	}
	return unknown
}

// Column is what is declared of a column apart from the SQL.
type Column struct {
	Name, Type, Description string
}

// Build defines a table that some steps make, each of which is another way to make it.
// Declared columns describe the query's own, and name those that it has by a "*".
func (f *Flow) Build(x *reader.Extract, table graph.Entity, values map[string]any, steps []Step, declared []Column) {
	whole := sqlparse.Lineage{}
	var columns []Column
	index := map[string]int{}
	add := func(name string, line int) {
		if _, seen := index[strings.ToLower(name)]; !seen && name != "" {
			index[strings.ToLower(name)], columns = len(columns), append(columns, Column{Name: name})
			x.Define(graph.ColumnURN(table.URN, name), f.File, f.line(line))
		}
	}
	for _, s := range steps {
		lines, own := sqlparse.LinesOf(s.Text, f.Dialect), map[string]bool{}
		for _, c := range s.Lineage.Columns {
			own[strings.ToLower(c.Name)] = true
			add(c.Name, s.Line+max(1, lines.Column(c.Name))-1)
		}
		if s.Lineage.Open {
			s.Lineage = widened(s, declared, own)
			for _, c := range declared {
				add(c.Name, s.Line)
			}
		}
		for _, use := range s.Reads {
			f.link(x, table.URN, graph.EdgeDependsOn, f.URN(use.Name), use.Line)
		}
		f.feed(x, table.URN, s)
		whole.Open, whole.Unknown = whole.Open || s.Lineage.Open, cmp.Or(whole.Unknown, s.Lineage.Unknown)
	}
	for _, c := range declared {
		if i, ok := index[strings.ToLower(c.Name)]; ok {
			columns[i].Type, columns[i].Description = c.Type, c.Description
		}
	}
	for i, c := range columns {
		facts, urn := map[string]any{graph.KeyDataType: c.Type}, graph.ColumnURN(table.URN, c.Name)
		if !whole.Open {
			facts[graph.KeyPosition] = i + 1
		}
		x.Entities = append(x.Entities, graph.Entity{URN: urn, Type: graph.KindColumn, Name: c.Name, Description: c.Description, Source: table.Source, Properties: graph.NewProperties(facts)})
		x.Edges = append(x.Edges, graph.Edge{Source: table.URN, Target: urn, Type: graph.EdgeContains})
	}
	lineage.Describe(values, &whole, f.URN)
	table.Type, table.Properties = graph.KindTable, graph.NewProperties(values)
	x.Entities = append(x.Entities, table)
	x.Define(table.URN, f.File, f.line(steps[0].Line))
	if whole.Unknown != "" {
		x.Gap(lineage.Gap(table.URN, table.Name, &whole), f.File, f.line(steps[0].Line))
	}
}

// widened returns a step's lineage with the declared columns that it does not name.
func widened(s Step, declared []Column, own map[string]bool) *sqlparse.Lineage {
	l := *s.Lineage
	l.Columns = slices.Clip(l.Columns)
	for _, c := range declared {
		if !own[strings.ToLower(c.Name)] {
			out := l.Beyond(c.Name)
			out.Inputs = slices.DeleteFunc(slices.Clone(out.Inputs), func(in sqlparse.Input) bool {
				return isUnknown(in.Column) || !slices.ContainsFunc(s.Reads, func(use sqlparse.TableUse) bool { return key(use.Name) == key(in.Table) })
			})
			if len(out.Inputs) <= manyColumns {
				l.Columns = append(l.Columns, out)
			}
		}
	}
	return &l
}

// Gaps notes the statements that were not understood, and the tables whose names are not written out.
func (f *Flow) Gaps(x *reader.Extract, subject string) {
	for _, fault := range f.Faults {
		message := "a statement was not understood: " + redact.Message(Plain(fault.Message))
		x.Gap(graph.Gap{Code: graph.GapStatement, Subject: subject, Contract: true, Message: message}, f.File, f.line(fault.Line))
	}
	for _, line := range f.Unnamed {
		x.Gap(graph.Gap{Code: graph.GapStatement, Subject: subject, Message: "the name of a table is filled in when the SQL runs"}, f.File, f.line(line))
	}
}

// Describe adds to the properties of what [Flow.Run] ran how well its use of columns is known.
func Describe(values map[string]any, unknown string) {
	lineage.Describe(values, &sqlparse.Lineage{Unknown: unknown}, nil)
}

// Text returns SQL as a property holds it: without secrets, and the same however the file's lines end.
func Text(sql string) string {
	return redact.Code(strings.TrimSpace(Plain(strings.ReplaceAll(sql, "\r\n", "\n"))))
}
