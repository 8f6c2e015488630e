package ledger

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/sextant/sextant/internal/sql/sqlrows"
)

const day = 24 * time.Hour

// Counter counts something that happened. The first four fields identify it.
type Counter struct {
	Kind, Subject, Client, Detail string
	// Times is how often it happened, and Total the sum of some measure of it.
	Times, Total int64
	Latest       time.Time
}

// Count adds to counters, each under the day of its Latest.
func (l *Ledger) Count(ctx context.Context, namespace string, counters []Counter) error {
	return l.withStatement(ctx, `INSERT INTO counters VALUES ($9, $1, $2, $3, $4, $5, $6, $7, $8)
		ON CONFLICT (namespace, kind, hashed(subject), hashed(client), hashed(detail), day) DO UPDATE SET times = counters.times + $6, total = counters.total + $7,
		latest = CASE WHEN counters.latest > $8 THEN counters.latest ELSE $8 END`, func(add *sql.Stmt) error {
		for _, c := range counters {
			at := c.Latest.UnixMilli()
			if _, err := add.Exec(c.Kind, c.Subject, c.Client, c.Detail, at/day.Milliseconds(), c.Times, c.Total, at, namespace); err != nil {
				return err
			}
		}
		return nil
	})
}

// Counters returns the counters of a kind, in order, each summed over the days
// on which it was added to since a time.
func (l *Ledger) Counters(ctx context.Context, namespace, kind string, since time.Time) (all []Counter, err error) {
	rows, err := l.db.QueryContext(ctx, `SELECT subject, client, detail, sum(times), sum(total), max(latest) FROM counters
		WHERE namespace = $3 AND kind = $1 AND latest >= $2 GROUP BY subject, client, detail ORDER BY subject, client, detail`, kind, since.UnixMilli(), namespace)
	if err != nil {
		return nil, l.db.Wrap(err)
	}
	c, latest := Counter{Kind: kind}, int64(0)
	err = sqlrows.Scan(rows, []any{&c.Subject, &c.Client, &c.Detail, &c.Times, &c.Total, &latest}, func() error {
		c.Latest = time.UnixMilli(latest).UTC()
		all = append(all, c)
		return nil
	})
	return all, l.db.Wrap(err)
}

// TrimCounters drops the days of a kind's counters that ended before a time,
// and all but the latest keep of the rest.
func (l *Ledger) TrimCounters(ctx context.Context, namespace, kind string, before time.Time, keep int) error {
	return l.db.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `DELETE FROM counters WHERE namespace = $4 AND kind = $1 AND (subject, client, detail, day) IN (
			SELECT subject, client, detail, day FROM (
				SELECT *, row_number() OVER (ORDER BY latest DESC, subject, client, detail) AS place FROM counters WHERE namespace = $4 AND kind = $1
			) AS ranked WHERE latest < $2 OR place > $3)`, kind, before.UnixMilli(), keep, namespace)
		return err
	})
}

// Lesson says that a query led to an entity.
type Lesson struct {
	URN, Query string
	// Hash is what the query's vectors are kept by, under models whose names
	// start with "query:". They are dropped with the last lesson that has it.
	Hash   uint64
	Latest time.Time
}

// PutLessons adds or renews lessons. It then drops those from before a time, and
// all but the latest: perURN of each entity, and keep in all.
func (l *Ledger) PutLessons(ctx context.Context, namespace string, lessons []Lesson, before time.Time, perURN, keep int) error {
	return l.db.Write(ctx, func(tx *sql.Tx) error {
		for _, lesson := range lessons {
			_, err := tx.ExecContext(ctx, l.db.Dialect(`INSERT INTO lessons VALUES ($5, $1, $2, $3, $4)
				ON CONFLICT (namespace, hashed(urn), hashed(query)) DO UPDATE SET latest = $4`),
				lesson.URN, lesson.Query, int64(lesson.Hash), lesson.Latest.UnixMilli(), namespace)
			if err != nil {
				return err
			}
		}
		result, err := tx.ExecContext(ctx, `DELETE FROM lessons WHERE namespace = $4 AND (urn, query) IN (
			SELECT urn, query FROM (
				SELECT *, row_number() OVER (ORDER BY own > $2, latest DESC, urn, query) AS place FROM (
					SELECT *, row_number() OVER (PARTITION BY urn ORDER BY latest DESC, query) AS own FROM lessons WHERE namespace = $4
				) AS by_urn
			) AS ranked WHERE latest < $1 OR own > $2 OR place > $3)`, before.UnixMilli(), perURN, keep, namespace)
		if err != nil {
			return err
		}
		dropped, err := result.RowsAffected()
		if err == nil && dropped > 0 {
			_, err = tx.ExecContext(ctx, `DELETE FROM vectors WHERE model >= 'query:' AND model < 'query;' AND hash NOT IN (SELECT hash FROM lessons)`)
		}
		if err == nil && (dropped > 0 || len(lessons) > 0) {
			_, err = tx.ExecContext(ctx, `INSERT INTO meta VALUES ('lessons', '1')
				ON CONFLICT (key) DO UPDATE SET value = CAST(CAST(meta.value AS BIGINT) + 1 AS TEXT)`)
		}
		return err
	})
}

// Lessons returns a namespace's lessons, in order, and a number that changes when
// any do. If that is still known, it returns none. A store that never had any is at 0.
func (l *Ledger) Lessons(ctx context.Context, namespace string, known int64) (all []Lesson, edition int64, err error) {
	err = l.db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = 'lessons'`).Scan(&edition)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	if err != nil || edition == known {
		return nil, known, l.db.Wrap(err)
	}
	rows, err := l.db.QueryContext(ctx, `SELECT urn, query, hash, latest FROM lessons WHERE namespace = $1 ORDER BY urn, query`, namespace)
	if err != nil {
		return nil, known, l.db.Wrap(err)
	}
	var (
		lesson       Lesson
		hash, latest int64
	)
	err = sqlrows.Scan(rows, []any{&lesson.URN, &lesson.Query, &hash, &latest}, func() error {
		lesson.Hash, lesson.Latest = uint64(hash), time.UnixMilli(latest).UTC()
		all = append(all, lesson)
		return nil
	})
	return all, edition, l.db.Wrap(err)
}
