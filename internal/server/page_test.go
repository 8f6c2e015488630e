package server_test

import (
	"github.com/sextant/sextant/internal/server"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/server/web"
)

// The page imports this package, so the tests inside it get its routes from here.
func init() {
	server.PageRoutes = func(tokens *access.Authenticator) []server.Route { return web.Routes(web.Options{Tokens: tokens}) }
}
