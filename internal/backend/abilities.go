package backend

import "encoding/json"

// Abilities are what a client can do for a server. A backend is told of no more than its caller has.
type Abilities uint8

// The abilities of a client.
const (
	Forms Abilities = 1 << iota // it can put a form to its user
	Pages                       // it can send its user to a URL
	Roots                       // it can say which folders are open

	// allAbilities are declared to a backend that is only being listed, so that it holds back no tool.
	allAbilities = Forms | Pages | Roots
)

// capabilities returns them as MCP writes them.
func (a Abilities) capabilities() json.RawMessage {
	declared, modes := map[string]any{}, map[string]struct{}{}
	if a&Forms != 0 {
		modes["form"], declared["elicitation"] = struct{}{}, modes
	}
	if a&Pages != 0 {
		modes["url"], declared["elicitation"] = struct{}{}, modes
	}
	if a&Roots != 0 {
		declared["roots"] = map[string]bool{"listChanged": true}
	}
	return json.RawMessage(encode(declared))
}

// suits reports whether a connection can take a caller. A backend with a session learns the abilities
// once, as it starts. It is started again for a client that has more, since it might otherwise skip a
// confirmation. Once in use it is not for one that has less, or two clients would keep ending it in turn.
func (l *link) suits(caller Abilities) bool {
	return l.Stateless() || caller == l.told || l.called && caller&^l.told == 0
}
