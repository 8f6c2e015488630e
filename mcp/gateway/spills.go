package gateway

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/mcp/gateway/internal/spill"
	"github.com/sextant/sextant/mcp/gateway/internal/window"
)

// saveWait bounds how long a result waits for the store, which an import may be holding.
const saveWait = 20 * time.Second

func (g *Gateway) spills(c *config.Config) spill.Spills {
	s := spill.Spills{Store: g.catalog, Keep: c.SpillKeep, MaxBytes: int64(c.SpillMaxMB) << 20}
	if c.SpillDir != "" {
		s.Store = spill.Folder(c.SpillDir)
		if name := g.catalog.Namespace(); name != access.DefaultNamespace {
			s.Store = spill.Folder(filepath.Join(c.SpillDir, name))
		}
	}
	return s
}

func (c *calling) shorten() {
	before := c.result.Size()
	if before < c.config.LadderChars || c.Raw || !c.config.Ladder || config.Selects(c.config.LadderExempt, c.tool.server, c.tool.Name) {
		return
	}
	ctx, cancel := context.WithTimeout(c.ctx, saveWait)
	defer cancel()
	c.result.Shorten(c.config.LadderChars, func(original string) (string, error) { return c.spills(c.config).Save(ctx, original) })
	c.report.BytesSaved = max(0, before-c.result.Size())
}

func (a *asking) retrieveSpill() (string, error) {
	text, err := a.spills(a.config).Load(a.ctx, a.args.ID)
	if err != nil {
		return "", err
	}
	return window.Show(a.tokenizer, strings.TrimSpace(a.args.ID), text, a.window(defaultBudget))
}
