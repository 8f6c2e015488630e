package catalog

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/sextant/sextant/graph/store"
	"github.com/sextant/sextant/internal/catalog/ledger"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/text/md"
)

// Beside opens another namespace of the same store. Close it first.
func (c *Catalog) Beside(ctx context.Context, namespace string) (*Catalog, error) {
	o := c.options
	o.Namespace, o.shared, o.Workplace = namespace, c.store, nil
	return Open(ctx, o)
}

// Namespace returns the name of the graph that the catalog holds.
func (c *Catalog) Namespace() string { return c.options.Namespace }

// Folder returns where this namespace's index and locks are.
func (c *Catalog) Folder() string { return c.options.folder() }

func (o *Options) folder() string {
	if o.Namespace == access.DefaultNamespace {
		return o.Dir
	}
	return filepath.Join(o.Dir, "namespaces", o.Namespace)
}

// Store returns the store, for what belongs to no namespace: tokens and the audit.
func (c *Catalog) Store() *store.Store { return c.store }

// audit records an import in the transaction that stores it, so that no write
// is acknowledged without its event. Sextant's own upkeep is left out unless it makes a revision.
func audit(ctx context.Context, tx *store.Tx, who *access.Identity, o Outcome) error {
	if o.Unchanged() && who == access.Local {
		return nil
	}
	detail := fmt.Sprintf("revision %d: unchanged", o.Revision)
	if !o.Unchanged() {
		t := o.Entities.Plus(o.Edges).Plus(o.Documents)
		detail = fmt.Sprintf("revision %d: %d added, %d changed, %d removed", o.Revision, t.Added, t.Changed, t.Removed)
	}
	return ledger.AuditIn(ctx, tx, who.Did(time.Now(), access.Wrote, md.Clip(o.Origin, 300), access.Done, detail))
}

// mayWrite keeps a backend's origin to administrators: it holds the definitions
// of tools, which the gateway gives to the models of every namespace.
func mayWrite(who *access.Identity, origin string) error {
	if strings.HasPrefix(origin, "backend:") && !who.Can(access.Admin) {
		return fmt.Errorf("%w: %s", access.ErrForbidden, who.Lacks("changing what "+md.Code(origin)+" asserts", access.Admin))
	}
	return nil
}
