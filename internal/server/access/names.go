package access

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// DefaultNamespace is where everything is, unless another namespace is named.
const DefaultNamespace = "default"

// NamespaceHeader names the namespace of a request over HTTP.
const NamespaceHeader = "Sextant-Namespace"

var (
	// A namespace names a folder too, on systems that ignore letter case.
	namespaceName = lazyregexp.New(`^[a-z0-9][a-z0-9_-]{0,62}$`)
	// Its length is checked apart, since a counted repeat copies these large classes each time.
	tokenName = lazyregexp.New(`^[\pL\pN][\pL\pN_.@+/-]*$`)
)

// CheckNamespace says what is wrong with the name of a namespace, if anything.
func CheckNamespace(name string) error {
	if !namespaceName.MatchString(name) {
		return fmt.Errorf("%.80q cannot name a namespace: use up to 63 small letters, digits, - and _, such as team-growth", name)
	}
	return nil
}

// Check says what keeps an identity from being a token's, if anything.
func (i *Identity) Check() error {
	switch {
	case !tokenName.MatchString(i.Name) || utf8.RuneCountInString(i.Name) > 100:
		return fmt.Errorf("%.120q cannot name a token: use up to 100 letters, digits and any of _.@+/-, such as growth-ci", i.Name)
	case len(i.Scopes) == 0 || len(i.Namespaces) == 0:
		return errors.New("a token needs a scope and a namespace")
	case i.Rate < 0:
		return fmt.Errorf("a rate is a number of requests a second, and cannot be %d", i.Rate)
	}
	for _, s := range i.Scopes {
		if !slices.Contains(Scopes, s) {
			return fmt.Errorf("there is no scope %q; choose among %s", s, join(Scopes))
		}
	}
	for _, glob := range i.Backends {
		if _, err := path.Match(glob, ""); err != nil || glob == "" || strings.Contains(glob, ":") {
			return fmt.Errorf("%q is no glob of backends' names, such as github or jira-*", glob)
		}
	}
	for _, glob := range i.Namespaces {
		if CheckNamespace(strings.ReplaceAll(glob, "*", "x")) != nil {
			return CheckNamespace(glob)
		}
	}
	return nil
}

// Grants says in a line what an identity may do.
func (i *Identity) Grants() string {
	scopes := slices.Clone(i.Scopes)
	if n := slices.Index(scopes, Call); n >= 0 {
		scopes[n] += Scope(" (" + join(i.Backends) + ")")
	}
	return join(scopes) + " in " + join(i.Namespaces)
}

func join[S ~string](words []S) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, ", ")
}
