package query

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/text/md"
)

var (
	revisionForm = regexp.MustCompile(`^(?:r|rev|revision)?\s*(\d{1,18})$`)
	durationForm = regexp.MustCompile(`^(?:last )?(\d{1,6}) ?([a-z]+?)s?(?: ago)?$`)
	units        = map[string]time.Duration{
		"s": time.Second, "sec": time.Second, "second": time.Second, "m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day, "month": 30 * day,
	}
	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}
)

const day = 24 * time.Hour

// ParseTime reads a time, in UTC unless it has a zone, or a duration before now.
func ParseTime(text string, now time.Time) (time.Time, bool) {
	text = strings.ToLower(text)
	if d, err := time.ParseDuration(text); err == nil {
		return now.Add(-d.Abs()), true
	}
	if m := durationForm.FindStringSubmatch(text); m != nil && units[m[2]] != 0 {
		n, _ := strconv.Atoi(m[1])
		return now.Add(-time.Duration(min(n, int(36500*day/units[m[2]]))) * units[m[2]]), true
	}
	if days, ok := map[string]time.Duration{"today": 0, "yesterday": day}[text]; ok {
		return now.UTC().Truncate(day).Add(-days), true
	}
	// A second space is the + of a zone, as it comes out of a query string that did not escape it.
	text = strings.ToUpper(strings.TrimSuffix(text, " utc"))
	if !strings.Contains(text, "T") {
		text = strings.Replace(text, " ", "T", 1)
	}
	text = strings.Replace(text, " ", "+", 1)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			if strings.Count(text, ":") >= 2 && t.Nanosecond() == 0 {
				t = t.Add(time.Second - time.Millisecond) // answers show whole seconds, so one copied from them covers its second
			}
			return t, true
		}
	}
	return time.Time{}, false
}

// moment reads an argument as a revision: the one that it names, or the latest at the time that it names.
func (c *call) moment(tx *store.Tx, param string) (int64, error) {
	text, latest := c.args.text(param), c.Revision()
	if m := revisionForm.FindStringSubmatch(strings.ToLower(text)); m != nil {
		revision, _ := strconv.ParseInt(m[1], 10, 64)
		if revision > latest {
			return 0, fail(InvalidArgument, "%s is revision %d, and the latest is %d", param, revision, latest)
		}
		return revision, nil
	}
	t, ok := ParseTime(text, time.Now())
	if !ok {
		return 0, fail(InvalidArgument, "%s is %s, and must be a revision (12), a time (2026-03-01, 2026-03-01T09:30:00Z) or a duration (90m, 24h, 7d)", param, quoted(text))
	}
	revision, err := tx.RevisionAt(t)
	return min(revision, latest), err
}

// history reads the store's history. The asker's own mistakes come back as they are.
func (c *call) history(read func(*store.Tx) error) error {
	var mistake *Error
	err := c.catalog.History(c.ctx, func(tx *store.Tx) error {
		err := read(tx)
		if e, ok := err.(*Error); ok { //nolint:errorlint // only one that read itself made
			mistake, err = e, nil
		}
		return err
	})
	if mistake != nil {
		return mistake
	}
	return err
}

// travel moves the call to the revision that its as_of argument names, if it has one.
func (c *call) travel() error {
	if c.args.text("as_of") == "" {
		return nil
	}
	var then []store.Revision
	err := c.history(func(tx *store.Tx) error {
		revision, err := c.moment(tx, "as_of")
		switch {
		case err != nil:
			return err
		case revision < tx.Oldest():
			return fail(NotFound, "History is kept only back to revision %d.", tx.Oldest())
		case revision == 0:
			return fail(NotFound, "Nothing had been imported as of %s.", quoted(c.args.text("as_of")))
		}
		then, err = tx.Revisions(revision, revision)
		return err
	})
	if err != nil {
		return err
	}
	past, err := c.catalog.Rewind(c.ctx, c.snapshot.Stored(), then[0].Revision)
	if err != nil {
		return err
	}
	c.asOf = "As of revision " + strconv.FormatInt(past.Revision(), 10) + ", made at " + md.Time(then[0].Time) + "."
	c.view, c.snapshot = viewOf(past.Graph), past
	c.Past = past != c.current.Stored()
	return nil
}
