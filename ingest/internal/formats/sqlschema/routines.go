package sqlschema

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/apishape"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/redact"
)

// routineURN names a routine as a table of its name would be, under its own kind. A trigger's name follows its table's.
func (w *writer) routineURN(r *sqlparse.Routine) string {
	urn := w.spelled(r.Name)
	if r.On != nil {
		urn = w.spelled(r.On.Name) + "." + strings.TrimPrefix(graph.TableURN("", strings.ToLower(r.Name.Table)), "table:")
	}
	return string(r.Kind) + strings.TrimPrefix(urn, graph.KindTable)
}

// routines adds the functions, procedures and triggers. Those that differ only in their parameters are one entity.
func (w *writer) routines(all []*sqlparse.Routine) {
	var urns []string
	overloads := map[string][]*sqlparse.Routine{}
	for _, r := range all {
		urn := w.routineURN(r)
		if overloads[urn] == nil {
			urns = append(urns, urn)
		}
		overloads[urn] = append(overloads[urn], r)
	}
	for _, urn := range urns {
		w.routine(urn, overloads[urn])
	}
}

func (w *writer) routine(urn string, overloads []*sqlparse.Routine) {
	first, values := overloads[0], map[string]any{graph.KeyColumnLineage: "complete"}
	var bodies, missing []string
	var signatures apishape.Signatures
	linked := map[[2]string]bool{}
	for _, r := range overloads {
		bodies = append(bodies, prose(r.Body))
		signatures = append(signatures, signatureOf(r))
		w.linkRoutine(urn, r, linked)
		for _, m := range r.Uses.Missing {
			for _, table := range m.Tables {
				missing = append(missing, graph.ColumnURN(w.urn(table), m.Column))
			}
		}
		if reason := redact.Message(r.Uses.Unknown); reason != "" {
			delete(values, graph.KeyColumnLineage)
			values[graph.KeyLineageUnknown] = reason
			file, line := w.fileOf(r.At)
			w.Gap(graph.Gap{Code: graph.GapColumnLineage, Subject: urn, Message: "the lineage of " + r.Name.Table + " is incomplete: " + reason}, file, line)
		}
	}
	if first.Kind != sqlparse.Trigger {
		values[graph.KeyShape] = signatures
	}
	slices.Sort(missing)
	values[graph.KeySQL], values[graph.KeyMissingColumns] = strings.TrimSpace(strings.Join(bodies, "\n\n")), slices.Compact(missing)
	w.locate(urn, "", first.At)
	w.Entities = append(w.Entities, graph.Entity{
		URN: urn, Type: string(first.Kind), Name: first.Name.Table, Description: prose(first.Comment), Source: w.source, Properties: graph.NewProperties(values),
	})
}

func signatureOf(r *sqlparse.Routine) []apishape.Parameter {
	all := make([]apishape.Parameter, len(r.Parameters))
	for i, p := range r.Parameters {
		all[i] = apishape.Parameter{Name: p.Name, Type: strings.Join(strings.Fields(prose(p.Type)), " "), Optional: p.HasDefault}
	}
	return all
}

// linkRoutine adds a routine's edges. What it writes it also uses, since it fails without that.
func (w *writer) linkRoutine(urn string, r *sqlparse.Routine, linked map[[2]string]bool) {
	link := func(typ, target string, line int) {
		if key := [2]string{typ, target}; !linked[key] && target != urn {
			linked[key], w.Edges = true, append(w.Edges, graph.Edge{Source: urn, Target: target, Type: typ})
			at := r.At
			if line > 0 {
				at.Line = r.BodyAt.Line + line - 1
			}
			w.locate(urn, target, at)
		}
	}
	for _, use := range r.Uses.Reads {
		if !w.isSystem(use.Name) {
			link(graph.EdgeReads, w.urn(use.Name), use.Line)
		}
	}
	for _, use := range r.Uses.Writes {
		link(graph.EdgeWrites, w.urn(use.Name), use.Line)
		link(graph.EdgeUses, w.urn(use.Name), use.Line)
	}
	columns := func(typ string, uses []sqlparse.ColumnUse) {
		for _, use := range uses {
			gone := slices.ContainsFunc(r.Uses.Missing, func(m sqlparse.Missing) bool { return m.Column == use.Column && slices.Contains(m.Tables, use.Table) })
			if !gone && !w.isSystem(use.Table) {
				link(typ, graph.ColumnURN(w.urn(use.Table), use.Column), use.Line)
			}
		}
	}
	columns(graph.EdgeReads, r.Uses.ReadColumns)
	columns(graph.EdgeUses, r.Uses.WrittenColumns)
	for _, call := range r.Uses.Calls {
		link(graph.EdgeCalls, w.routineURN(call.Routine), call.Line)
	}
}
