package picture

import (
	"context"

	"github.com/sextant/sextant/internal/query"
)

// Drawn is a picture as a file holds it.
type Drawn struct {
	Picture string   `json:"picture"`
	Notes   []string `json:"notes,omitempty"`
}

// Draw asks for a lineage, with the arguments of [Of], and draws it as svg or mermaid.
func Draw(ctx context.Context, e *query.Engine, args map[string]any, format string) (Drawn, error) {
	l, err := Of(ctx, e, args)
	if err != nil {
		return Drawn{}, err
	}
	if l.Full {
		l.Notes = append(l.Notes, "the picture is full, and stops short; impact as text counts everything")
	}
	if format == "mermaid" {
		return Drawn{Mermaid(l), l.Notes}, nil
	}
	laid, err := Lay(ctx, l)
	if err != nil {
		return Drawn{}, err
	}
	return Drawn{laid.Document(), l.Notes}, nil
}
