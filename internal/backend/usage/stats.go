package usage

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/catalog/ledger"
)

// Stats is the use of the gateway by every process on a data folder.
type Stats struct {
	Since time.Time `json:"since,omitzero"`
	Calls
	// Outcomes counts all calls by how they ended.
	Outcomes      map[string]int64 `json:"outcomes"`
	Searches      int64            `json:"searches"`
	EmptySearches int64            `json:"empty_searches"`
	SearchMillis  float64          `json:"search_mean_ms"`
	Shortened     int64            `json:"shortened_results"`
	BytesSaved    int64            `json:"bytes_saved"`
	// Bypasses are the shell commands that the hook saw doing a tool's job.
	Bypasses int64    `json:"bypasses"`
	Lessons  int      `json:"lessons"`
	Tools    []*Tool  `json:"tools"` // the most called first
	Hot      []string `json:"hot"`
	Chains   []Chain  `json:"chains"`
}

// Calls sums some calls up. Failures include those that the gateway refused.
// The times are of those that it sent, and are within a tenth of the truth.
type Calls struct {
	Calls    int64   `json:"calls"`
	Failures int64   `json:"failures"`
	P50      float64 `json:"p50_ms"`
	P95      float64 `json:"p95_ms"`

	buckets [buckets]int64
}

// Tool is the use of one tool.
type Tool struct {
	Name string `json:"tool"` // server:tool
	Calls
	LastUsed time.Time `json:"last_used"`
	Clients  []*Client `json:"clients"` // by name
}

// Client is one client's use of a tool.
type Client struct {
	Name     string    `json:"name"`
	Calls    int64     `json:"calls"`
	LastUsed time.Time `json:"last_used"`
	// Arguments counts the calls that gave each argument.
	Arguments map[string]int64 `json:"arguments"`
}

// Stats sums up what is stored, of the last so many days or, with 0, within the retention.
func (r *Recorder) Stats(ctx context.Context, days int) (*Stats, error) {
	c := r.config()
	s := &Stats{Since: horizon(c), Outcomes: map[string]int64{}, Tools: []*Tool{}}
	if days > 0 {
		s.Since = latest(s.Since, time.Now().AddDate(0, 0, -days))
	}
	s.Since = s.Since.UTC().Truncate(time.Second)
	tools := map[string]*Tool{}
	for _, kind := range []string{kindCall, kindLatency, kindArgument, kindShortened, kindSearch, kindBypass} {
		counters, err := r.catalog.Counters(ctx, kind, s.Since)
		if err != nil {
			return nil, err
		}
		for _, n := range counters {
			if kind == kindCall && n.Subject != "" && tools[n.Subject] == nil {
				tools[n.Subject] = &Tool{Name: n.Subject}
				s.Tools = append(s.Tools, tools[n.Subject])
			}
			s.add(n, cmp.Or(tools[n.Subject], &Tool{}))
		}
	}
	s.SearchMillis = math.Round(s.SearchMillis/float64(max(s.Searches, 1))) / 1000
	s.settle()
	for _, t := range s.Tools {
		t.settle()
	}
	slices.SortStableFunc(s.Tools, func(a, b *Tool) int { return cmp.Compare(b.Calls.Calls, a.Calls.Calls) })

	chains, err := r.chains(ctx, c, s.Since)
	if err == nil {
		s.Lessons, err = r.catalog.Lessons(ctx)
	}
	if err == nil {
		err = r.recall(ctx, false)
	}
	s.Chains, s.Hot = append([]Chain{}, chains...), append([]string{}, r.Hot()...)
	return s, err
}

func (s *Stats) add(n ledger.Counter, t *Tool) {
	switch n.Kind {
	case kindCall:
		s.Outcomes[n.Detail] += n.Times
		for _, sum := range []*Calls{&s.Calls, &t.Calls} {
			if sum.Calls += n.Times; n.Detail != string(activity.Succeeded) {
				sum.Failures += n.Times
			}
		}
		c := t.client(n.Client)
		c.Calls, c.LastUsed, t.LastUsed = c.Calls+n.Times, latest(c.LastUsed, n.Latest), latest(t.LastUsed, n.Latest)
	case kindLatency:
		if i, err := strconv.Atoi(n.Detail); err == nil && i >= 0 && i < buckets {
			s.buckets[i] += n.Times
			t.buckets[i] += n.Times
		}
	case kindArgument:
		t.client(n.Client).Arguments[n.Detail] += n.Times
	case kindShortened:
		s.Shortened, s.BytesSaved = s.Shortened+n.Times, s.BytesSaved+n.Total
	case kindSearch:
		if s.Searches, s.SearchMillis = s.Searches+n.Times, s.SearchMillis+float64(n.Total); n.Detail == "empty" {
			s.EmptySearches += n.Times
		}
	case kindBypass:
		s.Bypasses += n.Times
	}
}

func (t *Tool) client(name string) *Client {
	i := slices.IndexFunc(t.Clients, func(c *Client) bool { return c.Name == name })
	if i < 0 {
		i, t.Clients = len(t.Clients), append(t.Clients, &Client{Name: name, Arguments: map[string]int64{}})
	}
	return t.Clients[i]
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// Durations are counted in buckets, four to each doubling of microseconds.
const buckets = 4 * 32

func bucket(d time.Duration) int {
	return min(int(math.Round(4*math.Log2(float64(max(d.Microseconds(), 1))))), buckets-1)
}

func (c *Calls) settle() { c.P50, c.P95 = c.percentile(0.5), c.percentile(0.95) }

func (c *Calls) percentile(share float64) float64 {
	var all, seen int64
	for _, n := range c.buckets {
		all += n
	}
	for i, n := range c.buckets {
		if seen += n; n > 0 && float64(seen) >= share*float64(all) {
			return math.Round(math.Exp2(float64(i)/4)) / 1000
		}
	}
	return 0
}
