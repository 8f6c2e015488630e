package backend

import (
	"cmp"
	"context"
	"errors"
	"time"
)

// State is where a backend is in its life.
type State string

// The states. An Idle backend starts on its next call, also if it has an error.
const (
	Idle       State = "idle"
	Running    State = "running"
	Down       State = "DOWN"
	NeedsLogin State = "needs login"
)

// Status describes a backend in this process. It holds no secrets.
type Status struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Description string `json:"description,omitempty"` // the config's
	State       State  `json:"state"`
	// Error is the last failure, possibly of an earlier run, unless all has been well since.
	Error string `json:"error,omitempty"`
	// RetryAt is when a backend that is Down may be started again.
	RetryAt time.Time `json:"retry_at,omitzero"`
	// Listed is false while its tools are unknown, which is not the same as having none.
	Listed bool `json:"listed"`
	Tools  int  `json:"tools"`
}

// Statuses describes every backend, by name. It starts none.
func (p *Pool) Statuses(ctx context.Context) ([]Status, error) {
	r, err := p.follow(ctx)
	if err != nil {
		return nil, err
	}
	statuses := make([]Status, len(r.servers))
	for i, s := range r.servers {
		statuses[i] = s.status()
	}
	return statuses, nil
}

func (s *server) status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.config()
	status := Status{
		Name: b.Name, Type: b.Type, Description: s.secrets.Text(b.Description), State: Idle,
		Listed: !s.known.Checked.IsZero(), Tools: len(s.listing.Tools),
	}
	if s.err != nil {
		status.Error = s.err.Error()
	} else if s.attempted.IsZero() && s.known.Fingerprint == s.fingerprint {
		status.Error = s.known.Error
	}
	switch {
	case b.Problem != "":
		status.State, status.Error = Down, cmp.Or(status.Error, b.Problem)
	case errors.Is(s.err, ErrLogin):
		status.State = NeedsLogin
	case s.link != nil:
		status.State = Running
	case s.down:
		status.State, status.RetryAt = Down, s.retryAt.UTC()
	}
	return status
}
