// Package remote gets vectors from Ollama or from a server with OpenAI's
// embeddings API. Bulk requests are retried; a circuit breaker spares queries
// the wait for a server that keeps failing.
package remote

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/sony/gobreaker/v2"
)

const (
	// batchSize is small because a local server makes a query wait behind a batch.
	batchSize = 16
	// longestText, in bytes, cannot exceed OpenAI's limit of 8,192 tokens.
	longestText  = 8000
	queryTimeout = 5 * time.Second
	batchTimeout = 2 * time.Minute
)

// Config names a server and says how to treat its failures.
type Config struct {
	Ollama                 bool // else OpenAI's API
	BaseURL, Model, APIKey string
	Retries                int
	Backoffs               []time.Duration // the last repeats
	BreakerFailures        int
	BreakerOpen            time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	config   Config
	endpoint *url.URL
	breaker  *gobreaker.CircuitBreaker[[][]float32]
	failure  atomic.Pointer[error] // the latest, which an open breaker repeats
	width    atomic.Int64          // of the first vector seen
}

// New checks the configuration. It does not contact the server.
func New(config Config) (*Client, error) {
	endpoint, err := endpointOf(config)
	if err != nil {
		return nil, err
	}
	return &Client{config: config, endpoint: endpoint, breaker: gobreaker.NewCircuitBreaker[[][]float32](gobreaker.Settings{
		Timeout:     config.BreakerOpen,
		ReadyToTrip: func(c gobreaker.Counts) bool { return int(c.ConsecutiveFailures) >= config.BreakerFailures },
		IsExcluded: func(err error) bool {
			return errors.Is(err, context.Canceled) || errors.Is(err, errTooLong) || errors.Is(err, errRefused)
		},
	})}, nil
}

// Prepare embeds one word, which proves the address, key and model, and makes a
// local server load the model.
func (c *Client) Prepare(ctx context.Context) error {
	_, err := c.attempt(ctx, []string{"ready"}, batchTimeout)
	return err
}

// Ready reports whether the server has answered, and is not now being left alone.
func (c *Client) Ready() bool { return c.width.Load() > 0 && c.breaker.State() != gobreaker.StateOpen }

// Query embeds one text, with no retries.
func (c *Client) Query(ctx context.Context, text string) ([]float32, error) {
	vectors, err := fit([]string{clip(text, longestText)}, func(texts []string) ([][]float32, error) {
		return c.attempt(ctx, texts, queryTimeout)
	})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// Documents embeds texts a batch at a time. A text that the server refuses, while it takes others, gets no vector.
func (c *Client) Documents(ctx context.Context, texts []string) ([][]float32, error) {
	all := make([][]float32, 0, len(texts))
	for batch := range slices.Chunk(texts, batchSize) {
		batch = slices.Clone(batch)
		for i := range batch {
			batch[i] = clip(batch[i], longestText)
		}
		vectors, err := fit(batch, func(texts []string) ([][]float32, error) {
			vectors, err := c.retry(ctx, texts)
			switch {
			case !errors.Is(err, errRefused):
				return vectors, err
			case c.Prepare(ctx) != nil: // it refuses everything
				return nil, err
			case len(texts) == 1:
				return [][]float32{nil}, nil
			}
			return nil, errTooLong // fewer texts will do
		})
		if err != nil {
			return nil, err
		}
		all = append(all, vectors...)
	}
	return all, nil
}

// fit finds the texts that a server refuses as too long, and halves them until
// it accepts them, so that one long document cannot block a backlog.
func fit(texts []string, embed func([]string) ([][]float32, error)) ([][]float32, error) {
	vectors, err := embed(texts)
	switch {
	case !errors.Is(err, errTooLong), len(texts) == 1 && len(texts[0]) < 64:
		return vectors, err
	case len(texts) == 1:
		return fit([]string{clip(texts[0], len(texts[0])/2)}, embed)
	}
	if vectors, err = fit(texts[:len(texts)/2], embed); err != nil {
		return nil, err
	}
	rest, err := fit(texts[len(texts)/2:], embed)
	return append(vectors, rest...), err
}

// clip cuts text to at most limit bytes. Servers refuse an empty text, so that
// becomes a full stop.
func clip(text string, limit int) string {
	text = strings.ToValidUTF8(text[:min(len(text), limit)], "")
	if strings.TrimSpace(text) == "" {
		return "."
	}
	return text
}

func (c *Client) retry(ctx context.Context, texts []string) ([][]float32, error) {
	waits := &schedule{waits: c.config.Backoffs}
	return backoff.Retry(ctx, func() ([][]float32, error) {
		vectors, err := c.attempt(ctx, texts, batchTimeout)
		if err == nil {
			return vectors, nil
		}
		passing, ok := errors.AsType[*passingError](err)
		if !ok || c.breaker.State() == gobreaker.StateOpen {
			return nil, backoff.Permanent(err)
		}
		waits.asked = passing.retryAfter
		return nil, err
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(uint(max(c.config.Retries, 0)+1)), backoff.WithMaxElapsedTime(0))
}

// attempt makes one request, if the breaker allows it.
func (c *Client) attempt(ctx context.Context, texts []string, timeout time.Duration) ([][]float32, error) {
	vectors, err := c.breaker.Execute(func() ([][]float32, error) {
		vectors, err := c.post(ctx, texts, timeout)
		if err != nil && errors.Is(ctx.Err(), context.Canceled) {
			return nil, ctx.Err()
		} else if err != nil {
			c.failure.Store(&err)
		}
		return vectors, err
	})
	if errors.Is(err, gobreaker.ErrOpenState) || errors.Is(err, gobreaker.ErrTooManyRequests) {
		err = fmt.Errorf("is being left alone for %s, because it %w", c.config.BreakerOpen, *c.failure.Load())
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		err = fmt.Errorf("the embedding server at %s %w", c.endpoint.Host, err)
	}
	return vectors, err
}

// schedule is a backoff.BackOff that follows a list, or the server's Retry-After
// if that is longer.
type schedule struct {
	waits []time.Duration
	asked time.Duration
	next  int
}

func (s *schedule) Reset() { s.next = 0 }

func (s *schedule) NextBackOff() time.Duration {
	if len(s.waits) == 0 {
		return s.asked
	}
	s.next = min(s.next+1, len(s.waits))
	return max(s.waits[s.next-1], s.asked)
}
