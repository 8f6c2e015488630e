// Package postgres connects the store to PostgreSQL, in such a way that the
// statements that it runs on SQLite mean the same there.
//
// PostgreSQL's text holds no NUL and no invalid UTF-8, and sorts by locale.
// SQLite's is plain bytes. So the store's text is bytea, and every string
// argument is sent as its bytes.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/sextant/sextant/internal/sql/libpq"
)

const connectWait = 5 * time.Second

// session makes a commit mean "on disk" whatever the database's default, and
// has the server drop a client that froze or vanished while it held a lock.
const session = `SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
	SET lock_timeout = '5min'; SET idle_in_transaction_session_timeout = '5min';
	SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3`

// Server is where a database is, and how to log in to it.
type Server struct{ config *pgx.ConnConfig }

// Parse reads a URL. Its errors quote none of it, since it may hold a password.
func Parse(url string) (*Server, error) {
	const form = "postgres://USER:PASSWORD@HOST:5432/NAME"
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("the database is not given as a PostgreSQL URL; write it as " + form)
	}
	// Part of such a password would be taken for the host or the name, which messages show.
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the database's URL has @, /, ? or # before its last @; percent-encode those in a password or parameter (%40, %2F, %3F, %23), or set PGPASSWORD")
	}
	config, err := pgx.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the database's URL cannot be used; write it as " + form +
			", percent-encode the password, and check its port, its sslmode and any files that it names")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectWait)
	if err := libpq.Adapt(config); err != nil {
		return nil, err
	}
	config.DialFunc = (&net.Dialer{
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3},
		Control:         boundSilence,
	}).DialContext
	return &Server{config}, nil
}

// String names the database, without the login.
func (s *Server) String() string {
	c := s.config
	return fmt.Sprintf("postgres://%s/%s", net.JoinHostPort(c.Host, strconv.Itoa(int(c.Port))), cmp.Or(c.Database, c.User))
}

// Pool returns a pool of connections. It makes none yet.
func (s *Server) Pool() *sql.DB {
	db := sql.OpenDB(connector{stdlib.GetConnector(*s.config, stdlib.OptionAfterConnect(func(ctx context.Context, c *pgx.Conn) error {
		_, err := c.Exec(ctx, session)
		return err
	}))})
	db.SetMaxOpenConns(16)
	db.SetMaxIdleConns(16) // a connection is a process there, and costly to start
	db.SetConnMaxIdleTime(time.Minute)
	return db
}

// Unavailable reports whether an error says that the server is away, or takes
// no writes for now, and not that anything was wrong with what it was asked.
func Unavailable(err error) bool {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		const tooManyConnections, readOnly, lockTimeout = "53300", "25006", "55P03"
		return strings.HasPrefix(e.Code, "08") || strings.HasPrefix(e.Code, "57P") || // connection exception, shutdown
			e.Code == tooManyConnections || e.Code == readOnly || e.Code == lockTimeout
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[*net.OpError](err)
	return connecting || network || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.ErrUnexpectedEOF)
}

type connector struct{ driver.Connector }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return conn{opened.(*stdlib.Conn)}, nil
}

type conn struct{ *stdlib.Conn }

// CheckNamedValue turns strings into bytes. As text, a backslash in one would start an escape.
func (conn) CheckNamedValue(arg *driver.NamedValue) (err error) {
	arg.Value, err = driver.DefaultParameterConverter.ConvertValue(arg.Value)
	if text, ok := arg.Value.(string); ok {
		arg.Value = []byte(text)
	}
	return err
}

// PrepareContext leaves preparing to pgx, which does it once for a connection
// and not, at two round trips, once for each transaction.
func (c conn) PrepareContext(_ context.Context, query string) (driver.Stmt, error) {
	return statement{c, query}, nil
}

type statement struct {
	conn  conn
	query string
}

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

func (statement) Close() error                               { return nil }
func (statement) NumInput() int                              { return -1 }
func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }
