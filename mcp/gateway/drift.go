package gateway

import (
	"errors"
	"time"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/text/md"
)

// news is how long a change to a tool that is not held is worth a model's tokens.
const news = 14 * 24 * time.Hour

// noteDrift says that a tool is held, or has changed of late.
func (a *asking) noteDrift(t tool) error {
	if err := a.pool.Held(a.ctx, t.server, t.Name); errors.Is(err, backend.ErrHeld) {
		a.note("%s. It is described here as it was before.", err)
		return nil
	} else if err != nil || a.config.PinTools {
		return err
	}
	drift, err := a.pool.Drift(a.ctx, t.server)
	for _, d := range drift {
		if d.Now.Name == t.Name && d.Was != nil && time.Since(d.Since) < news {
			a.note("this tool has changed, last at %s: %s.", md.Time(d.Since), d.Summary())
		}
	}
	return err
}

// heldMark goes after a tool's name in a list.
func (a *asking) heldMark(t tool) string {
	if errors.Is(a.pool.Held(a.ctx, t.server, t.Name), backend.ErrHeld) {
		return " (held by pin_tools)"
	}
	return ""
}
