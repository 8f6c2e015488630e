package access

import (
	"cmp"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	// usualRate limits a named token, in requests a second, if nothing else does.
	usualRate = 2000
	// burst is how many seconds' worth of requests may come at once.
	burst = 2
)

// Limiter limits each identity's requests a second. The zero value limits only named tokens.
type Limiter struct {
	// Rate is for every identity that has none of its own.
	Rate int

	buckets sync.Map // *rate.Limiter, by identity
}

// Admit counts a request. If it is over the identity's limit, it is not
// counted, and wait says when one will be admitted.
func (l *Limiter) Admit(who *Identity) (limit int, wait time.Duration) {
	if limit = cmp.Or(who.Rate, l.Rate); limit == 0 {
		if !who.Named() {
			return 0, 0
		}
		limit = usualRate
	}
	found, ok := l.buckets.Load(who.ID)
	if !ok {
		found, _ = l.buckets.LoadOrStore(who.ID, rate.NewLimiter(rate.Limit(limit), burst*limit))
	}
	if found.(*rate.Limiter).Allow() {
		return limit, 0
	}
	return limit, time.Second / time.Duration(limit)
}
