// Package server is Sextant over HTTP: MCP at /mcp and the REST routes under
// /v1, behind checks of Host, Origin and token.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/workspace/namespace"
)

// drainWait bounds how long requests under way may delay a shutdown.
const drainWait = 10 * time.Second

func init() { gin.SetMode(gin.ReleaseMode) } // debug mode prints to standard output

// Options say what is served, and to whom.
type Options struct {
	// Home is the server's own namespace, apart from any identity.
	Home *namespace.Space
	// Spaces opens namespaces, for each identity. It was made from Home, and is the caller's to close.
	Spaces *namespace.Set
	Access Access
	// Routes are served beside the server's own, under the same rules.
	Routes []Route
	// MaxBatch bounds the bytes of any request, and of a batch once uncompressed. The default is 256 MB.
	MaxBatch int64
	// DrainDelay is how long [Serve] goes on answering, unready, once told to stop.
	DrainDelay time.Duration
	Log        *slog.Logger

	stopping <-chan struct{}
	orders   *sync.Map // a *record.Order by namespace
}

type server struct{ Options }

func (o Options) withDefaults() Options {
	o.MaxBatch = cmp.Or(o.MaxBatch, 256<<20)
	o.Access.Tokens = cmp.Or(o.Access.Tokens, access.NewAuthenticator(access.Options{}))
	o.Access.Limiter = cmp.Or(o.Access.Limiter, new(access.Limiter))
	if o.Spaces == nil {
		o.Spaces = namespace.NewSet(o.Home, namespace.Options{Log: o.Log})
	}
	return o
}

// Handler returns every route.
func Handler(o Options) http.Handler {
	o = o.withDefaults()
	o.orders = new(sync.Map)
	s := server{o}
	router := gin.New()
	router.HandleMethodNotAllowed = true
	router.Use(s.observing, s.recovering)

	for _, r := range s.routes() {
		router.Handle(r.Method, r.Path, append(s.guards(r), s.freshen, r.Handle)...)
	}
	router.NoRoute(o.Access.checkHost, o.Access.checkOrigin, func(c *gin.Context) {
		if slices.Contains(oauthPaths, c.Request.URL.Path) {
			refuseOAuth(c)
			return
		}
		refuse(c, http.StatusNotFound, "not_found", "there is no %s; MCP is at /mcp, and REST under /v1, such as /v1/status", c.Request.URL.Path)
	})
	router.NoMethod(o.Access.checkHost, o.Access.checkOrigin, func(c *gin.Context) {
		refuse(c, http.StatusMethodNotAllowed, "method_not_allowed", "%s takes %s, not %s",
			c.Request.URL.Path, c.Writer.Header().Get("Allow"), c.Request.Method)
	})
	return router
}

// Serve answers on l until ctx ends, then lets requests under way finish.
func Serve(ctx context.Context, l net.Listener, o Options) error {
	o = o.withDefaults()
	// Requests outlive ctx, until the wait for them runs out.
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	o.stopping = ctx.Done()
	srv := &http.Server{
		Handler:           Handler(o),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(o.Log.Handler(), slog.LevelWarn),
	}
	srv.RegisterOnShutdown(o.Spaces.Drain) // streams never finish by themselves
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(l) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	linger(o)
	draining, cancel := context.WithTimeout(requests, drainWait)
	defer cancel()
	if err := srv.Shutdown(draining); err != nil {
		o.Log.Warn("stopping with requests unfinished", "waited", drainWait)
		return srv.Close()
	}
	return nil
}

func (s server) recovering(c *gin.Context) {
	defer func() {
		p := recover()
		if p == nil {
			return
		}
		if err, ok := p.(error); ok && errors.Is(err, http.ErrAbortHandler) {
			panic(p)
		}
		s.Log.ErrorContext(c.Request.Context(), "panic", "route", c.FullPath(), "panic", p, "stack", string(debug.Stack()))
		refuse(c, http.StatusInternalServerError, "internal", "the request failed because of a bug in Sextant; its log has the details")
	}()
	c.Next()
}

// ErrorBody is the JSON form of an error.
func ErrorBody(code, message string) any {
	return gin.H{"error": gin.H{"code": code, "message": message}}
}

// refuserKey holds, in a request's context, what answers a refusal in its route's own form.
const refuserKey = "refuser"

type refuser = func(c *gin.Context, status int, code, message string)

func refusingBy(r refuser) gin.HandlerFunc { return func(c *gin.Context) { c.Set(refuserKey, r) } }

func refuse(c *gin.Context, status int, code, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if own, ok := c.Value(refuserKey).(refuser); ok {
		own(c, status, code, message)
	} else {
		reply(c, status, ErrorBody(code, message))
	}
	c.Abort()
}

func reply(c *gin.Context, status int, body any) {
	c.Header("X-Content-Type-Options", "nosniff")
	c.JSON(status, body)
}
