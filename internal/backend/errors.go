package backend

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/sextant/sextant/internal/backend/internal/oauth"
	"github.com/sextant/sextant/internal/backend/internal/secret"
	"github.com/sextant/sextant/internal/backend/internal/wire"
)

// The kinds of failure, for [errors.Is]. A backend's own JSON-RPC error is a
// *jsonrpc.Error for [errors.As], and a caller's giving up is its context's error.
var (
	ErrUnknown = errors.New("no such backend or tool")
	ErrDenied  = errors.New("excluded by allow_tools or deny_tools")
	ErrDown    = errors.New("backend is DOWN")
	ErrTimeout = wire.ErrTimeout
	ErrLogin   = oauth.ErrLogin
	// ErrMayHaveRun accompanies the failure of a call that was sent but not answered.
	ErrMayHaveRun = errors.New("the call may have run")
)

// failure is a message that has been redacted, with causes that hold no secrets.
type failure struct {
	message string
	causes  []error
}

func (f *failure) Error() string   { return f.message }
func (f *failure) Unwrap() []error { return f.causes }

func failf(kind error, format string, args ...any) error {
	return &failure{fmt.Sprintf(format, args...), []error{kind}}
}

// explain makes an error from a backend or a library fit to show.
func explain(name string, secrets *secret.Set, err error) error {
	f := &failure{message: "backend " + name + ": " + secrets.Message(err.Error())}
	if len(f.message) > 4000 {
		f.message = strings.ToValidUTF8(f.message[:4000], "") + "…"
	}
	for _, kind := range []error{ErrTimeout, ErrLogin, ErrMayHaveRun, context.Canceled, context.DeadlineExceeded} {
		if errors.Is(err, kind) {
			f.causes = append(f.causes, kind)
		}
	}
	if own, ok := errors.AsType[*jsonrpc.Error](err); ok {
		f.causes = append(f.causes, &jsonrpc.Error{Code: own.Code, Message: secrets.Message(own.Message), Data: secrets.JSON(own.Data)})
	}
	if errors.Is(err, ErrLogin) {
		f.message += fmt.Sprintf("; run `sextant tools login %s`", name)
	}
	return f
}

func (p *Pool) server(name string) (*server, error) {
	if s := p.current.Load().byName[name]; s != nil {
		return s, nil
	}
	if names := p.Names(); len(names) > 0 {
		return nil, failf(ErrUnknown, "there is no backend %q; the config names %s", name, strings.Join(names, ", "))
	}
	return nil, failf(ErrUnknown, "there is no backend %q, nor any other; `sextant tools import` or `sextant tools add` adds some", name)
}
