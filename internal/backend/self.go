package backend

import (
	"errors"
	"os"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/backend/internal/wire"
	"github.com/sextant/sextant/internal/workspace/config"
)

// DemoCommand is the one subcommand of Sextant that can be a backend, since it has none of its own.
const DemoCommand = "demo-backend"

var errSelf = errors.New("it is Sextant itself, which cannot be its own backend; remove it from the config")

// Identity returns the experimental capabilities by which a pool knows a
// server that runs this pool's config on this machine, whatever its address.
func (p *Pool) Identity() map[string]any {
	return map[string]any{"sextant": map[string]string{"gateway": identity(p.Config().File)}}
}

func identity(configFile string) string {
	host, _ := os.Hostname() // without it, the file alone decides
	return digest([]byte(host + "\n" + configFile))
}

// refuseLoop fails for a server that has this very backend behind it. Another
// Sextant is used for its tools alone: it passes resources and prompts on, so
// two that front each other would list each other's without end.
func refuseLoop(peer *wire.Peer, b *config.Backend) error {
	switch gjson.GetBytes(peer.Capabilities.Experimental, "sextant.gateway").Str {
	case "":
	case identity(b.File):
		return errSelf
	default:
		peer.Capabilities.Resources, peer.Capabilities.Prompts = nil, nil
	}
	return nil
}
