package gateway

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
)

// Backends that are being listed for the first time are waited for, from when
// the config took force: a little by any answer, and longer by one that would
// otherwise be empty. One that hangs thus delays only the first few answers.
const (
	usualWait = 8 * time.Second
	emptyWait = 30 * time.Second
)

// epoch is a config, with when it was first seen.
type epoch struct {
	config *config.Config
	began  time.Time
}

// statuses describes the backends, once those that are new have had time to list their tools.
func (g *Gateway) statuses(ctx context.Context) ([]backend.Status, error) {
	g.await(ctx)
	for {
		statuses, err := g.pool.Statuses(ctx)
		if err != nil || slices.ContainsFunc(statuses, func(s backend.Status) bool { return s.Tools > 0 }) || !g.awaitMore(ctx, statuses) {
			return statuses, err
		}
	}
}

// await has new backends listed, and waits for them until the usual time is up.
func (g *Gateway) await(ctx context.Context) {
	e := g.epoch.Load()
	if c := g.pool.Config(); c != e.config {
		e = &epoch{c, time.Now()}
		g.epoch.Store(e)
	}
	ctx, cancel := context.WithDeadline(ctx, e.began.Add(usualWait))
	defer cancel()
	if ctx.Err() == nil {
		_ = g.pool.Ready(ctx) // the statuses tell what came of it
	}
}

// awaitMore waits a moment if any of some backends is still starting, and reports whether it did.
func (g *Gateway) awaitMore(ctx context.Context, statuses []backend.Status) bool {
	const moment = 250 * time.Millisecond
	starting := func(s backend.Status) bool { return !s.Listed && s.Error == "" }
	if !g.pool.Config().AutoSync || !slices.ContainsFunc(statuses, starting) || time.Since(g.epoch.Load().began) > emptyWait {
		return false
	}
	select {
	case <-time.After(moment):
		return true
	case <-ctx.Done():
		return false
	}
}

// trouble says what keeps a backend's tools from being known or used, or is "".
func trouble(s backend.Status, bytes int) string {
	cause := md.Brief(strings.TrimPrefix(s.Error, "backend "+s.Name+": "), bytes)
	switch {
	case s.State == backend.Down:
		return "is DOWN: " + cause
	case s.State == backend.NeedsLogin:
		return "needs login: " + cause
	case s.Error != "":
		return "failed: " + cause
	case !s.Listed:
		return "has not listed its tools yet (it is starting, or waits for `sextant sync`)"
	}
	return ""
}

// troubles tells of a few backends' troubles, and counts the rest.
func troubles(statuses []backend.Status) (lines []string) {
	const few = 3
	for _, s := range statuses {
		if text := trouble(s, 160); text != "" {
			lines = append(lines, md.Code(s.Name)+" "+text)
		}
	}
	if len(lines) > few {
		lines = append(lines[:few], "list_capabilities tells of "+md.Count(len(lines)-few, "more server")+" in trouble")
	}
	return lines
}
