package main

import (
	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/mcp/gateway"
)

// gateway returns the way to the workspace's backends. Close it before the workspace.
func (w *workspace) gateway(tokenizer *assemble.Tokenizer) *gateway.Gateway {
	return gateway.New(gateway.Options{Pool: w.backends, Catalog: w.Catalog, Tokenizer: tokenizer, Observer: w.usage, Log: w.log})
}
