package access

import (
	"context"
	"fmt"
	"time"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/catalog/ledger"
)

// The actions in the audit. That of a refusal is the scope that was needed.
const (
	Wrote   = "write" // the target is an origin
	Called  = "call"  // the target is server:tool
	Managed = "token" // the target is a token's name
)

// Outcomes in the audit, beside those that the gateway gives a call.
const (
	Done   = "ok"
	Denied = "denied"
)

// Did returns an event of the audit, which is in no namespace yet.
func (i *Identity) Did(at time.Time, action, target, outcome, detail string) ledger.Event {
	return ledger.Event{ID: ledger.EventID(at), Time: at, Identity: i.Name, Action: action, Target: target, Outcome: outcome, Detail: detail}
}

// Refused returns the event of being refused a route or tool that needs a scope.
func (i *Identity) Refused(at time.Time, scope Scope, target string) ledger.Event {
	return i.Did(at, string(scope), target, Denied, "")
}

// Lacks words the refusal of something that needs a scope.
func (i *Identity) Lacks(what string, scope Scope) string {
	return fmt.Sprintf("%s needs the scope %s, and the token %s has only %s; ask the server's administrator for one that has it",
		what, scope, i.Name, i.Grants())
}

// The number of events on a page.
const (
	UsualPage   = 100
	largestPage = 10_000
)

// Page is some of the audit, the newest first.
type Page struct {
	Events []ledger.Event `json:"events"`
	// Next, if there are older events, is the Before that fetches them.
	Next string `json:"next,omitempty"`
}

// Events returns a page of the audit.
func Events(ctx context.Context, s *store.Store, f ledger.EventFilter, limit int) (Page, error) {
	limit = min(max(limit, 1), largestPage)
	events, err := ledger.Of(s).Events(ctx, f, limit+1)
	if len(events) > limit {
		return Page{events[:limit], events[limit-1].ID}, err
	}
	return Page{Events: append([]ledger.Event{}, events...)}, err
}
