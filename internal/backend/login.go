package backend

import (
	"context"
	"fmt"

	"github.com/sextant/sextant/internal/backend/internal/oauth"
)

// Login gets and stores an OAuth token for a remote backend. It calls visit with
// the page that the user must open, and waits until they have, or ctx ends.
// Nothing else ever asks for a browser. Running pools pick the token up by themselves.
func (p *Pool) Login(ctx context.Context, name string, visit func(page string) error) error {
	s, err := p.server(name)
	if err != nil {
		return err
	}
	switch b := s.config(); {
	case b.Problem != "":
		return failf(ErrDown, "%s", b.Problem)
	case b.URL == "":
		return fmt.Errorf(`backend %s is a local program, which has no login; give it its credentials under "env"`, name)
	default:
		if err := oauth.Login(ctx, b, s.login(), visit); err != nil {
			return s.explain(err)
		}
		return nil
	}
}

func (s *server) login() oauth.File { return oauth.FileFor(s.pool.options.LoginDir, s.config().URL) }
