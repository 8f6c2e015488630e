package graph

import "encoding/json"

// ReviewKey is the key of the state that holds a [Review].
const ReviewKey = "review"

// Review is what a reader saw in an entity's code that only the check of a change needs. It is
// state, so it has no history and no answer shows it. Names are in lower case.
type Review struct {
	// Faults say why the entity is certain to fail, and Risks why it may. Neither
	// names a line, so each reads the same for as long as its cause stays.
	Faults []string `json:"faults,omitempty"`
	Risks  []string `json:"risks,omitempty"`
	// Unrendered is the code of a template that was left out, as by a variable's default.
	Unrendered struct {
		Names  []string `json:"names,omitempty"`
		Tables []string `json:"tables,omitempty"` // the aliases of those that it reads
		Digest string   `json:"digest,omitempty"`
	} `json:"unrendered,omitzero"`
	// Configured has the words of its hooks and config that may be its own columns.
	Configured []string `json:"configured,omitempty"`
	// Outline has a digest of each thing that decides its columns, if not all of
	// those are known. A later version that has every digest has lost no column.
	Outline []string `json:"outline,omitempty"`
	// Unknowns has a digest of each macro or value that such an entity needs and that could not be worked out.
	Unknowns []string `json:"unknowns,omitempty"`
}

// State returns the review as an entity's state. An empty review removes it.
func (r *Review) State(urn string) State {
	text, _ := json.Marshal(r) // strings always marshal
	if string(text) == "{}" {
		text = nil
	}
	return State{URN: urn, Key: ReviewKey, Value: string(text)}
}

// ParseReview reads the value of such a state. Any other text is an empty review.
func ParseReview(value string) (r Review) {
	if value == "" || json.Unmarshal([]byte(value), &r) != nil {
		return Review{}
	}
	return r
}
