package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/sextant/sextant/internal/sql/sqlparse"
)

// catalog gathers tables as a reading of their dump would give them.
type catalog struct {
	database    string
	tables      []*sqlparse.Table
	definitions []string // of functions, procedures and triggers
	byID        map[uint32]*sqlparse.Table
}

var kinds = map[string]sqlparse.Kind{
	"r": sqlparse.BaseTable, "p": sqlparse.BaseTable, "v": sqlparse.View, "m": sqlparse.MaterializedView, "f": sqlparse.ForeignTable,
}

// ownRelations leaves out what belongs to the system or to an extension.
const ownRelations = `WITH own AS (
	SELECT c.oid, n.nspname, c.relname, c.relkind, c.relispartition
	FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
	WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
		AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')) `

func each(ctx context.Context, tx pgx.Tx, query string, into []any, row func()) error {
	rows, err := tx.Query(ctx, ownRelations+query)
	if err != nil {
		return err
	}
	_, err = pgx.ForEachRow(rows, into, func() error {
		row()
		return nil
	})
	return err
}

func (c *catalog) relations(ctx context.Context, tx pgx.Tx) error {
	var (
		id                                                  uint32
		schema, name, kind, comment, query, inSchema, whole string
	)
	return each(ctx, tx, `SELECT own.oid, own.nspname, own.relname, own.relkind::text, coalesce(obj_description(own.oid, 'pg_class'), ''),
			coalesce(CASE WHEN own.relkind IN ('v', 'm') THEN pg_get_viewdef(own.oid) END, ''), coalesce(p.nspname, ''), coalesce(p.relname, '')
		FROM own LEFT JOIN pg_inherits i ON own.relispartition AND i.inhrelid = own.oid LEFT JOIN own p ON p.oid = i.inhparent
		ORDER BY 2, 3`,
		[]any{&id, &schema, &name, &kind, &comment, &query, &inSchema, &whole}, func() {
			t := &sqlparse.Table{Name: c.name(schema, name), Kind: kinds[kind], Comment: comment, Query: strings.TrimSuffix(query, ";")}
			if whole != "" {
				t.PartitionOf = c.name(inSchema, whole)
			}
			c.tables, c.byID[id] = append(c.tables, t), t
		})
}

func (c *catalog) name(schema, table string) sqlparse.Name {
	return sqlparse.Name{Database: c.database, Schema: schema, Table: table}
}

func (c *catalog) columns(ctx context.Context, tx pgx.Tx) error {
	var (
		id     uint32
		column sqlparse.Column
	)
	return each(ctx, tx, `SELECT own.oid, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull, a.atthasdef OR a.attidentity <> '', coalesce(d.description, ''),
			(SELECT array_agg(e.enumlabel::text ORDER BY e.enumsortorder) FROM pg_enum e JOIN pg_type t ON e.enumtypid IN (t.oid, t.typelem)
				WHERE t.oid = a.atttypid)
		FROM own JOIN pg_attribute a ON a.attrelid = own.oid
			LEFT JOIN pg_description d ON d.classoid = 'pg_class'::regclass AND d.objoid = own.oid AND d.objsubid = a.attnum
		WHERE a.attnum > 0 AND NOT a.attisdropped ORDER BY own.oid, a.attnum`,
		[]any{&id, &column.Name, &column.Type, &column.NotNull, &column.HasDefault, &column.Comment, &column.Values}, func() {
			c.byID[id].Columns = append(c.byID[id].Columns, column)
			column.Values = nil // so that the next row does not reuse them
		})
}

func (c *catalog) keys(ctx context.Context, tx pgx.Tx) error {
	names := func(table, numbers string) string {
		return `ARRAY(SELECT a.attname::text FROM unnest(` + numbers + `) WITH ORDINALITY u(number, place)
			JOIN pg_attribute a ON a.attrelid = ` + table + ` AND a.attnum = u.number ORDER BY u.place)`
	}
	var (
		id                  uint32
		schema, table       string
		columns, references []string
	)
	return each(ctx, tx, `SELECT own.oid, `+names("k.conrelid", "k.conkey")+`, coalesce(n.nspname, ''), coalesce(f.relname, ''), `+names("k.confrelid", "k.confkey")+`
		FROM own JOIN pg_constraint k ON k.conrelid = own.oid AND k.contype IN ('p', 'f')
			LEFT JOIN pg_class f ON f.oid = k.confrelid LEFT JOIN pg_namespace n ON n.oid = f.relnamespace
		ORDER BY own.oid, k.conname`,
		[]any{&id, &columns, &schema, &table, &references}, func() {
			if t := c.byID[id]; table == "" {
				t.PrimaryKey = columns
			} else {
				t.ForeignKeys = append(t.ForeignKeys, sqlparse.ForeignKey{Columns: columns, Table: c.name(schema, table), References: references})
			}
			columns, references = nil, nil // so that the next row does not reuse them
		})
}

// uniqueKeys reads the unique indexes, of which each unique constraint has one. Expressions are spelled as the parser keeps them.
func (c *catalog) uniqueKeys(ctx context.Context, tx pgx.Tx) error {
	var (
		id  uint32
		key sqlparse.UniqueKey
	)
	return each(ctx, tx, `SELECT own.oid, x.relname, i.indpred IS NOT NULL,
			array(SELECT coalesce(a.attname::text, lower(regexp_replace(pg_get_indexdef(i.indexrelid, k, false), '\s', '', 'g')))
				FROM generate_series(1, i.indnkeyatts) k LEFT JOIN pg_attribute a ON a.attrelid = own.oid AND a.attnum = i.indkey[k-1] ORDER BY k)
		FROM own JOIN pg_index i ON i.indrelid = own.oid AND i.indisunique AND NOT i.indisprimary JOIN pg_class x ON x.oid = i.indexrelid
		ORDER BY 1, 2`,
		[]any{&id, &key.Name, &key.Partial, &key.Parts}, func() {
			c.byID[id].UniqueKeys = append(c.byID[id].UniqueKeys, key)
			key.Parts = nil // so that the next row does not reuse it
		})
}

func (c *catalog) reads(ctx context.Context, tx pgx.Tx) error {
	var (
		id            uint32
		schema, table string
	)
	return each(ctx, tx, `SELECT DISTINCT own.oid, n.nspname, t.relname
		FROM own JOIN pg_rewrite r ON r.ev_class = own.oid AND r.ev_type = '1'
			JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
			JOIN pg_class t ON t.oid = d.refobjid AND t.oid <> own.oid AND t.relkind IN ('r', 'p', 'v', 'm', 'f')
			JOIN pg_namespace n ON n.oid = t.relnamespace
		ORDER BY 1, 2, 3`,
		[]any{&id, &schema, &table}, func() { c.byID[id].Reads = append(c.byID[id].Reads, c.name(schema, table)) })
}

func (c *catalog) routines(ctx context.Context, tx pgx.Tx) error {
	var definition string
	return each(ctx, tx, `SELECT pg_get_functiondef(p.oid) || coalesce('; COMMENT ON ' || CASE p.prokind WHEN 'p' THEN 'PROCEDURE ' ELSE 'FUNCTION ' END ||
				format('%I.%I(%s)', n.nspname, p.proname, pg_get_function_identity_arguments(p.oid)) || ' IS ' || quote_literal(obj_description(p.oid, 'pg_proc')), '')
			FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
			WHERE p.prokind IN ('f', 'p') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
				AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_proc'::regclass AND d.objid = p.oid AND d.deptype IN ('e', 'i'))
		UNION ALL SELECT pg_get_triggerdef(t.oid) || coalesce(format('; COMMENT ON TRIGGER %I ON %I.%I IS ', t.tgname, own.nspname, own.relname) || quote_literal(obj_description(t.oid, 'pg_trigger')), '')
			FROM own JOIN pg_trigger t ON t.tgrelid = own.oid AND NOT t.tgisinternal AND NOT own.relispartition
		ORDER BY 1`,
		[]any{&definition}, func() { c.definitions = append(c.definitions, definition) })
}
