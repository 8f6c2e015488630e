// Package telemetry is what a server tells those who run it: Prometheus
// metrics, and logs that name the request they belong to. Nothing that a caller
// types becomes a label or is logged as it came.
package telemetry

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

var (
	registry = prometheus.NewRegistry()
	with     = promauto.With(registry)
	buckets  = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10, 60}

	requests = with.NewCounterVec(prometheus.CounterOpts{Name: "sextant_http_requests_total", Help: "Requests answered."},
		[]string{"method", "route", "status"})
	requestTime = with.NewHistogramVec(prometheus.HistogramOpts{Name: "sextant_http_request_duration_seconds", Buckets: buckets,
		Help: "Time to answer a request, MCP's open streams aside."}, []string{"method", "route"})
	open = with.NewGaugeVec(prometheus.GaugeOpts{Name: "sextant_http_requests_open", Help: "Requests under way. GET /mcp counts open streams."},
		[]string{"method", "route"})
	calls = with.NewCounterVec(prometheus.CounterOpts{Name: "sextant_tool_calls_total", Help: "MCP tool calls answered."},
		[]string{"tool", "outcome"})
	callTime = with.NewHistogramVec(prometheus.HistogramOpts{Name: "sextant_tool_call_duration_seconds", Buckets: buckets,
		Help: "Time to answer an MCP tool call."}, []string{"tool"})
)

// Request counts a request as open until answered is called. The method and
// the route must come from a fixed table.
func Request(method, route string) (answered func(status int) time.Duration) {
	gauge, start := open.WithLabelValues(method, route), time.Now()
	gauge.Inc()
	return func(status int) time.Duration {
		took := time.Since(start)
		gauge.Dec()
		requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
		if stream := method == http.MethodGet && route == "/mcp"; !stream {
			requestTime.WithLabelValues(method, route).Observe(took.Seconds())
		}
		return took
	}
}

// ToolCall counts a call of a tool, whose name must come from a fixed table.
func ToolCall(tool, outcome string, took time.Duration) {
	calls.WithLabelValues(tool, outcome).Inc()
	callTime.WithLabelValues(tool).Observe(took.Seconds())
}

// Gauge is a value that is read at the time of a scrape.
type Gauge struct {
	Name, Help string
	Labels     map[string]string
	Value      float64
}

// Metrics returns a handler for one scrape: of all that has been counted, the process, and gauges.
func Metrics(log *slog.Logger, gauges ...Gauge) http.Handler {
	now := prometheus.NewRegistry()
	now.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for _, g := range gauges {
		promauto.With(now).NewGauge(prometheus.GaugeOpts{Name: g.Name, Help: g.Help, ConstLabels: g.Labels}).Set(g.Value)
	}
	return promhttp.HandlerFor(prometheus.Gatherers{registry, now}, promhttp.HandlerOpts{
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), ErrorHandling: promhttp.ContinueOnError,
	})
}
