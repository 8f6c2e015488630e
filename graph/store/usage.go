package store

import (
	"context"
	"database/sql"
	"errors"
	"time"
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
func (s *Store) Count(ctx context.Context, namespace string, counters []Counter) error {
	return s.withStatement(ctx, false, `INSERT INTO counters VALUES ($9, $1, $2, $3, $4, $5, $6, $7, $8)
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
func (s *Store) Counters(ctx context.Context, namespace, kind string, since time.Time) (all []Counter, err error) {
	rows, err := s.db.QueryContext(ctx, `SELECT subject, client, detail, sum(times), sum(total), max(latest) FROM counters
		WHERE namespace = $3 AND kind = $1 AND latest >= $2 GROUP BY subject, client, detail ORDER BY subject, client, detail`, kind, since.UnixMilli(), namespace)
	if err != nil {
		return nil, s.wrap(err)
	}
	c, latest := Counter{Kind: kind}, int64(0)
	err = scan(rows, []any{&c.Subject, &c.Client, &c.Detail, &c.Times, &c.Total, &latest}, func() error {
		c.Latest = time.UnixMilli(latest).UTC()
		all = append(all, c)
		return nil
	})
	return all, s.wrap(err)
}

// TrimCounters drops the days of a kind's counters that ended before a time,
// and all but the latest keep of the rest.
func (s *Store) TrimCounters(ctx context.Context, namespace, kind string, before time.Time, keep int) error {
	return s.inTransaction(ctx, false, func(tx *sql.Tx) error {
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
func (s *Store) PutLessons(ctx context.Context, namespace string, lessons []Lesson, before time.Time, perURN, keep int) error {
	return s.inTransaction(ctx, false, func(tx *sql.Tx) error {
		for _, l := range lessons {
			_, err := tx.ExecContext(ctx, s.engine.dialect(`INSERT INTO lessons VALUES ($5, $1, $2, $3, $4)
				ON CONFLICT (namespace, hashed(urn), hashed(query)) DO UPDATE SET latest = $4`),
				l.URN, l.Query, int64(l.Hash), l.Latest.UnixMilli(), namespace)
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
func (s *Store) Lessons(ctx context.Context, namespace string, known int64) (all []Lesson, edition int64, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = 'lessons'`).Scan(&edition)
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	if err != nil || edition == known {
		return nil, known, s.wrap(err)
	}
	rows, err := s.db.QueryContext(ctx, `SELECT urn, query, hash, latest FROM lessons WHERE namespace = $1 ORDER BY urn, query`, namespace)
	if err != nil {
		return nil, known, s.wrap(err)
	}
	var (
		l            Lesson
		hash, latest int64
	)
	err = scan(rows, []any{&l.URN, &l.Query, &hash, &latest}, func() error {
		l.Hash, l.Latest = uint64(hash), time.UnixMilli(latest).UTC()
		all = append(all, l)
		return nil
	})
	return all, edition, s.wrap(err)
}
