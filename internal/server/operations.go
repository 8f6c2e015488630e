package server

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/server/telemetry"
)

// probeWait bounds how long a probe or a scrape waits for the index or the store.
const probeWait = 2 * time.Second

// observing gives a request its id, and counts and logs it. The log has the
// route's pattern: a path or a query may hold what somebody asked, or a secret.
func (s server) observing(c *gin.Context) {
	ctx, id := telemetry.WithRequest(c.Request.Context(), c.GetHeader(telemetry.RequestHeader))
	c.Request = c.Request.WithContext(ctx)
	c.Header(telemetry.RequestHeader, id)
	method, route := c.Request.Method, c.FullPath()
	if route == "" {
		method, route = "other", "other"
	} else if strings.HasPrefix(route, "/mcp/") {
		route = "/mcp"
	}
	answered := telemetry.Request(method, route)
	defer func() {
		status, level := c.Writer.Status(), slog.LevelInfo
		attrs := []slog.Attr{slog.String("method", method), slog.String("route", route), slog.Int("status", status),
			slog.Float64("ms", float64(answered(status).Microseconds())/1000), slog.Int("bytes", max(0, c.Writer.Size()))}
		if in := space(c); in != nil {
			attrs = append(attrs, slog.String("identity", access.From(c.Request.Context()).Name), slog.String("namespace", in.Name))
		}
		if status == http.StatusOK && (route == "/healthz" || route == "/readyz" || route == "/metrics") {
			level = slog.LevelDebug
		}
		s.Log.LogAttrs(ctx, level, "request", attrs...)
	}()
	c.Next()
}

// ready answers whether to send requests here: from when the graph and its
// index are loaded until the server is told to stop. A store that is down does
// not count, since every replica would then be unready while all can still read.
func (s server) ready() gin.HandlerFunc {
	var loaded atomic.Bool
	return func(c *gin.Context) {
		if s.draining() {
			refuse(c, http.StatusServiceUnavailable, "draining", "the server is stopping")
			return
		}
		if !loaded.Load() {
			ctx, cancel := context.WithTimeout(c.Request.Context(), probeWait)
			defer cancel()
			if _, err := s.Home.Catalog.Status(ctx); err != nil {
				s.Log.InfoContext(ctx, "not ready", "error", err)
				refuse(c, http.StatusServiceUnavailable, "starting", "the graph and its index are not loaded yet; the log says why")
				return
			}
			loaded.Store(true)
		}
		healthy(c)
	}
}

func (o Options) draining() bool {
	select {
	case <-o.stopping:
		return true
	default:
		return false
	}
}

// linger goes on serving for a while after the order to stop, so that a load
// balancer sees the server unready before it sees it gone.
func linger(o Options) {
	o.Log.Info("draining", "seconds_before_closing", o.DrainDelay.Seconds())
	time.Sleep(o.DrainDelay)
}

// metrics adds to what has been counted the state of each open namespace that the scraper may enter.
func (s server) metrics(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), probeWait)
	defer cancel()
	is := map[bool]int64{true: 1}
	gauges := []telemetry.Gauge{{Name: "sextant_draining", Help: "1 once the server has been told to stop.", Value: float64(is[s.draining()])}}
	for _, in := range s.Spaces.All() {
		if !access.From(ctx).Enters(in.Name) {
			continue
		}
		add := func(name, help string, value int64) {
			gauges = append(gauges, telemetry.Gauge{Name: "sextant_" + name, Help: help, Labels: map[string]string{"namespace": in.Name}, Value: float64(value)})
		}
		_, stale := in.Catalog.Stale()
		add("graph_stale", "1 while answers may lack others' writes, as when the database is away.", is[stale])
		status, err := in.Catalog.Status(ctx)
		add("graph_up", "1 if the graph and its index could be read.", is[err == nil])
		if err == nil {
			add("graph_revision", "The latest revision that this replica has.", status.Revision)
			add("graph_entities", "Entities, placeholders aside.", int64(status.Entities))
			add("graph_edges", "Edges.", int64(status.Edges))
			add("graph_documents", "Documents.", int64(status.Documents))
			add("pending_embeddings", "Texts that still need a vector.", int64(status.PendingEmbeddings))
		}
	}
	telemetry.Metrics(s.Log, gauges...).ServeHTTP(c.Writer, c.Request)
}
