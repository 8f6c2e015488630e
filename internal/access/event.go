package access

import (
	"time"

	"github.com/sextant/sextant/graph/store"
)

// The actions in the audit.
const (
	Wrote   = "write" // the target is an origin or, if refused, a route or tool
	Called  = "call"  // the target is server:tool
	Managed = "token" // the target is a token's name
)

// Outcomes in the audit, beside those that the gateway gives a call.
const (
	Done   = "ok"
	Denied = "denied"
)

// Did returns an event of the audit, which is in no namespace yet.
func (i *Identity) Did(at time.Time, action, target, outcome, detail string) store.Event {
	return store.Event{ID: store.EventID(at), Time: at, Identity: i.Name, Action: action, Target: target, Outcome: outcome, Detail: detail}
}
