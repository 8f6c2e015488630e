// Package access says who is asking and what they may do: identities and their
// scopes, the tokens that prove them, limits on their rate, and the audit of
// what they change.
package access

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
)

// Scope is a kind of thing that an identity may do. None implies another.
type Scope string

// The scopes that a token can have.
const (
	Read  Scope = "read"  // ask about the graph
	Write Scope = "write" // change the graph
	Call  Scope = "call"  // find and run backends' tools
	Admin Scope = "admin" // read the audit and the server's own state
)

// Rules that a route can have in place of a scope.
const (
	// Public needs no token, and gets no namespace.
	Public Scope = "public"
	// Any needs a token of any scope. The handler checks each thing that it is asked.
	Any Scope = "any"
)

// Scopes are all that a token can have.
var Scopes = []Scope{Read, Write, Call, Admin}

// ErrForbidden marks an error that refuses an identity something.
var ErrForbidden = errors.New("forbidden")

// Identity is who is asking. It is never changed once made.
type Identity struct {
	// ID tells apart identities that have had one name.
	ID     string  `json:"id"`
	Name   string  `json:"name"`
	Scopes []Scope `json:"scopes"`
	// Backends are globs of the backends that [Call] reaches.
	Backends []string `json:"backends"`
	// Namespaces are globs of those that it may enter.
	Namespaces []string `json:"namespaces"`
	// Rate, if set, is its own limit of requests a second.
	Rate int `json:"rate_limit,omitempty"`
}

// Local is whoever runs a command, or reaches a server that asks for no token.
var Local = unlimited("(local)")

// unlimited returns an identity that may do everything. No token's name has brackets.
func unlimited(name string) *Identity {
	return &Identity{ID: name, Name: name, Scopes: Scopes, Backends: []string{"*"}, Namespaces: []string{"*"}}
}

// Named reports whether the identity is a named token's.
func (i *Identity) Named() bool { return !strings.HasPrefix(i.ID, "(") }

// Home returns the namespace of a request that names none: the first that the
// identity has by name, or else the server's own.
func (i *Identity) Home(servers string) string {
	for _, glob := range i.Namespaces {
		if !strings.Contains(glob, "*") {
			return glob
		}
	}
	return servers
}

// Can reports whether the identity meets a rule.
func (i *Identity) Can(s Scope) bool { return s == Public || s == Any || slices.Contains(i.Scopes, s) }

// Calls reports whether the identity may use a backend's tools, resources and prompts.
func (i *Identity) Calls(backend string) bool { return i.Can(Call) && matches(i.Backends, backend) }

// Enters reports whether the identity may use a namespace.
func (i *Identity) Enters(namespace string) bool { return matches(i.Namespaces, namespace) }

func matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(glob, name) // a malformed glob matches nothing
		return ok || glob == "*"
	})
}

type identityKey struct{}

// With returns a context in which an identity is asking.
func With(ctx context.Context, i *Identity) context.Context {
	return context.WithValue(ctx, identityKey{}, i)
}

// From returns who is asking, which outside a server's request is [Local].
func From(ctx context.Context) *Identity {
	if i, ok := ctx.Value(identityKey{}).(*Identity); ok {
		return i
	}
	return Local
}
