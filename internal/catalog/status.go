package catalog

import "context"

// Status is the size of the graph and of the work still to do.
type Status struct {
	Revision          int64          `json:"revision"`
	Entities          int            `json:"entities"`
	Edges             int            `json:"edges"`
	Documents         int            `json:"documents"`
	Placeholders      int            `json:"placeholders"`
	Types             map[string]int `json:"types"`
	PendingEmbeddings int            `json:"pending_embeddings"`
}

// Status counts the latest graph.
func (c *Catalog) Status(ctx context.Context) (Status, error) {
	s, err := c.Snapshot(ctx)
	if err != nil {
		return Status{}, err
	}
	r, err := c.ask(ctx, request{}, nil)
	if err != nil {
		return Status{}, err
	}
	n := s.Counts()
	return Status{s.Revision(), n.Entities, n.Edges, n.Documents, n.Placeholders, n.Types, r.Pending}, nil
}

// Check reads the whole store and reports the first damage that it finds.
func (c *Catalog) Check(ctx context.Context) error { return c.store.Check(ctx, c.Namespace()) }
