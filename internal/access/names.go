package access

import (
	"fmt"
	"regexp"
)

// DefaultNamespace is where everything is, unless another namespace is named.
const DefaultNamespace = "default"

// A namespace names a folder too, on systems that ignore letter case.
var namespaceName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,62}$`)

// CheckNamespace says what is wrong with the name of a namespace, if anything.
func CheckNamespace(name string) error {
	if !namespaceName.MatchString(name) {
		return fmt.Errorf("%.80q cannot name a namespace: use up to 63 small letters, digits, - and _, such as team-growth", name)
	}
	return nil
}
