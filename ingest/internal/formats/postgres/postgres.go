// Package postgres reads the catalogue of a running PostgreSQL database, in
// one read-only transaction that touches no table's rows.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/formats/sqlschema"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/sql/libpq"
	"github.com/sextant/sextant/internal/sql/sqlparse"
	"github.com/sextant/sextant/internal/text/redact"
)

// Source is the source of the records, and the name of the format.
const Source = "postgres"

// Format is a running PostgreSQL database.
var Format = reader.Format{Name: Source, Version: 3, Rank: graph.RankDatabase, Contract: true, Database: &reader.Database{Wants: isURL, Read: read}}

// isURL reports whether name is a PostgreSQL connection URL.
func isURL(name string) bool {
	scheme, _, ok := strings.Cut(strings.ToLower(name), "://")
	scheme, _, _ = strings.Cut(scheme, "+") // SQLAlchemy names its driver there
	return ok && slices.Contains([]string{"postgres", "postgresql", "jdbc:postgresql"}, scheme)
}

// The parser's own error quotes the URL, and cannot always tell which part is the password.
var errURL = errors.New("the URL is not valid; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, " +
	"percent-encode any / ? # @ or % in the password, or give the password in PGPASSWORD")

// read returns the tables and views of the database at a URL. The batch's
// origin, which is set even with an error, is that URL without its login and
// parameters. No error holds the password.
func read(ctx context.Context, rawURL string) (reader.Extract, error) {
	config, err := parse(rawURL)
	if err != nil {
		return reader.Extract{Batch: graph.Batch{Origin: "postgres://"}}, err
	}
	server := "postgres://" + net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
	database := cmp.Or(config.Database, config.User)
	batch := reader.Extract{Batch: graph.Batch{Origin: server + "/" + database}}
	c, err := readCatalog(ctx, config)
	if err != nil {
		message := strings.Join(strings.Fields(err.Error()), " ")
		if !strings.Contains(batch.Origin, config.Password) { // hiding a word of the origin would point it out
			message = redact.Known(message, config.Password)
		}
		return batch, errors.New(message)
	}
	if len(c.tables) == 0 {
		return batch, fmt.Errorf("the database %s has no tables or views, so nothing was changed; is it the right one?", database)
	}
	found := sqlschema.Records(sqlparse.Postgres, Source, c.tables, c.definitions...)
	batch.Records, batch.Gaps = found.Records, found.Gaps
	for i, e := range batch.Entities {
		if name, ok := strings.CutPrefix(e.URN, "table:postgres/"); ok && e.Type == graph.KindTable {
			batch.Entities[i].Aliases = append(e.Aliases, server+"/"+name)
		}
	}
	onServer(&batch.Batch, config)
	return batch, nil
}

// onServer makes a batch's tables those of one server, so that staging's stay apart from production's.
func onServer(b *graph.Batch, config *pgx.ConnConfig) {
	rename := func(names ...*string) {
		for _, name := range names {
			if table, _, _ := strings.Cut(*name, "#"); table != "" {
				*name = naming.OnServer(table, Source, net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))) + (*name)[len(table):]
			}
		}
	}
	for i := range b.Entities {
		rename(&b.Entities[i].URN)
	}
	for i := range b.Edges {
		rename(&b.Edges[i].Source, &b.Edges[i].Target)
	}
	for i := range b.Gaps {
		rename(&b.Gaps[i].Subject)
	}
}

func parse(rawURL string) (*pgx.ConnConfig, error) {
	_, rest, _ := strings.Cut(rawURL, "://")
	rawURL = "postgres://" + rest
	// An unescaped / ? or # ends the login early, and makes the rest of the password a host or a database.
	u, err := url.Parse(rawURL)
	if err != nil || strings.Contains(u.EscapedPath()+u.Fragment, "@") || u.User == nil && u.Path == "" && strings.Contains(u.RawQuery, "@") {
		return nil, errURL
	}
	config, err := pgx.ParseConfig(rawURL)
	if err != nil {
		return nil, errURL
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 10*time.Second)
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // a connection pooler may not keep prepared statements
	return config, libpq.Adapt(config)
}

func readCatalog(ctx context.Context, config *pgx.ConnConfig) (*catalog, error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	c := catalog{byID: map[uint32]*sqlparse.Table{}}
	err = pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		// With no search path, types and views are spelled as pg_dump spells them.
		// Printing a view waits for whoever is altering its tables.
		if _, err := tx.Exec(ctx, `SET LOCAL search_path = ''; SET LOCAL lock_timeout = '10s'; SET LOCAL statement_timeout = '2min'`); err != nil {
			return err
		}
		// The URL may name a connection pooler's alias for it.
		if err := tx.QueryRow(ctx, `SELECT pg_catalog.current_database()`).Scan(&c.database); err != nil {
			return err
		}
		for _, read := range []func(context.Context, pgx.Tx) error{c.relations, c.columns, c.keys, c.uniqueKeys, c.reads, c.routines} {
			if err := read(ctx, tx); err != nil {
				return fmt.Errorf("reading the catalogue: %w", err)
			}
		}
		return nil
	})
	return &c, err
}
