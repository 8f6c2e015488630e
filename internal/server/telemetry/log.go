package telemetry

import (
	"context"
	"crypto/rand"
	"io"
	"log/slog"
	"regexp"

	"github.com/sextant/sextant/internal/text/redact"
)

// RequestHeader carries a request's id, both ways.
const RequestHeader = "X-Request-Id"

// proxyID fits the ids that proxies make, such as UUIDs.
var proxyID = regexp.MustCompile(`^[0-9A-Za-z._-]{1,64}$`)

type requestKey struct{}

// WithRequest returns a context whose log lines name a request, and that name:
// the one offered if it is fit to log, or else a new one.
func WithRequest(ctx context.Context, offered string) (context.Context, string) {
	if !proxyID.MatchString(offered) {
		offered = rand.Text()
	}
	return context.WithValue(ctx, requestKey{}, offered), offered
}

// Logger writes lines of key=value, or of JSON, and takes secrets out of errors.
func Logger(w io.Writer, level slog.Level, json bool) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Value.Kind() == slog.KindAny {
			if err, ok := a.Value.Any().(error); ok {
				a.Value = slog.StringValue(redact.Text(err.Error()))
			}
		}
		return a
	}}
	if json {
		return slog.New(naming{slog.NewJSONHandler(w, options)})
	}
	return slog.New(naming{slog.NewTextHandler(w, options)})
}

// naming adds the id of the context's request to each line.
type naming struct{ slog.Handler }

func (h naming) Handle(ctx context.Context, r slog.Record) error {
	if id, ok := ctx.Value(requestKey{}).(string); ok {
		r = r.Clone()
		r.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, r)
}

func (h naming) WithAttrs(attrs []slog.Attr) slog.Handler { return naming{h.Handler.WithAttrs(attrs)} }
func (h naming) WithGroup(name string) slog.Handler       { return naming{h.Handler.WithGroup(name)} }
