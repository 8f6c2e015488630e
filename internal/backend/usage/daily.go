package usage

import (
	"context"
	"time"
)

// Day is the calls of one day, in UTC.
type Day struct {
	Date time.Time
	Calls
}

// Daily sums up the calls on each of the last so many days, the
// oldest first, and over all of those days.
func (r *Recorder) Daily(ctx context.Context, days int) (each []Day, all Calls, err error) {
	today := time.Now().UTC().Truncate(24 * time.Hour)
	each = make([]Day, days)
	// The store sums from a day onwards, so a day is the difference of two sums.
	for back := range days {
		date, since := today.AddDate(0, 0, -back), &Stats{Outcomes: map[string]int64{}}
		for _, kind := range []string{kindCall, kindLatency} {
			counters, err := r.catalog.Counters(ctx, kind, latest(date, horizon(r.config())))
			if err != nil {
				return nil, all, err
			}
			for _, n := range counters {
				since.add(n, &Tool{})
			}
		}
		day := Day{date, Calls{Calls: since.Calls.Calls - all.Calls, Failures: since.Failures - all.Failures}}
		for i := range day.buckets {
			day.buckets[i] = since.buckets[i] - all.buckets[i]
		}
		day.settle()
		each[days-1-back], all = day, since.Calls
	}
	all.settle()
	return each, all, nil
}
