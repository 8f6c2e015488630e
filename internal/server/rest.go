package server

import (
	"compress/gzip"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/gin-gonic/gin"

	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/internal/server/picture"
	"github.com/sextant/sextant/internal/server/record"
)

// maxArguments bounds the body of a question that takes a POST.
const maxArguments = 1 << 20

var statusOf = map[string]int{
	query.InvalidArgument: http.StatusBadRequest,
	query.NotFound:        http.StatusNotFound,
	query.Ambiguous:       http.StatusConflict,

	record.AssertedElsewhere: http.StatusConflict,
}

func (s server) ask(q query.Question) gin.HandlerFunc {
	s.MaxBatch = min(s.MaxBatch, maxArguments)
	return func(c *gin.Context) {
		parameters, ok := parameters(c)
		if !ok {
			return
		}
		args := map[string]any{}
		for name, values := range parameters {
			args[name] = strings.Join(values, ",")
		}
		if q.Writes && c.Request.ContentLength != 0 {
			if !s.decode(c, &args) {
				return
			}
		}
		answer, err := space(c).Engine.Ask(query.WithCaller(c.Request.Context(), "REST"), q, args)
		if err == nil && strings.HasPrefix(c.GetHeader("Accept"), markdown) {
			begin(c, markdown+"; charset=utf-8")
			c.String(http.StatusOK, "%s\n", strings.TrimSuffix(answer.Markdown(), "\n"))
			return
		}
		s.respond(c, answer, err)
	}
}

// parameters parses the query, of which net/http would silently drop a malformed part.
func parameters(c *gin.Context) (url.Values, bool) {
	values, err := url.ParseQuery(c.Request.URL.RawQuery)
	if text, _ := url.QueryUnescape(c.Request.URL.RawQuery); !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		err = errors.New("it is not UTF-8 text")
	}
	if err != nil {
		refuse(c, http.StatusBadRequest, query.InvalidArgument, "the query string is malformed (%v); percent-encode its values", err)
	}
	values.Del(namespaceParam) // the guards have read it
	return values, err == nil
}

func (s server) status(c *gin.Context) {
	status, err := space(c).Engine.Status(c.Request.Context())
	s.respond(c, status, err)
}

func draw(c *gin.Context, a arguments) (any, error) {
	args := map[string]any{"urn": a["urn"], "depth": a["depth"], "direction": a["direction"], "as_of": a["as_of"]}
	return picture.Draw(c.Request.Context(), space(c).Engine, args, a["format"])
}

func (s server) respond(c *gin.Context, body any, err error) {
	if err == nil {
		reply(c, http.StatusOK, body)
		return
	}
	if e, ok := errors.AsType[*query.Error](err); ok && statusOf[e.Code] != 0 {
		refuse(c, statusOf[e.Code], e.Code, "%s", e.Message)
		return
	}
	if cause := context.Cause(c.Request.Context()); cause != nil {
		cutShort(c, cause)
		return
	}
	if errors.Is(err, access.ErrForbidden) {
		refuse(c, http.StatusForbidden, "forbidden_scope", "%v", err)
		return
	}
	if errors.Is(err, catalog.ErrUnavailable) {
		s.Log.WarnContext(c.Request.Context(), "the store is unavailable", "route", c.FullPath(), "error", err)
		c.Header("Retry-After", "1")
		refuse(c, http.StatusServiceUnavailable, "unavailable", "%v", err)
		return
	}
	s.Log.ErrorContext(c.Request.Context(), "request failed", "route", c.FullPath(), "error", err)
	refuse(c, http.StatusInternalServerError, "internal", "%v", err)
}

type batchReply struct {
	catalog.Outcome
	Unchanged bool     `json:"unchanged"`
	Warnings  []string `json:"warnings,omitempty"`
}

// batch stores a request's records, all or none.
func (s server) batch(c *gin.Context, a arguments) (any, error) {
	body, ok := s.body(c)
	if !ok {
		return nil, nil
	}
	ctx := c.Request.Context()
	options, err := space(c).Catalog.ImportOptions(ctx, a["origin"])
	if err != nil {
		return nil, err
	}
	im, err := ingest.Stream(ctx, body, "body", options)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		s.refuseSize(c)
		return nil, nil
	} else if err != nil {
		return nil, invalid("%v; nothing was written", err)
	}
	outcomes, err := space(c).Catalog.Commit(ctx, im)
	if err != nil {
		return nil, err
	}
	return batchReply{outcomes[0], outcomes[0].Unchanged(), im.Warnings}, nil
}

// body returns a request's body, uncompressed and bounded.
func (s server) body(c *gin.Context) (io.Reader, bool) {
	if c.Request.ContentLength > s.MaxBatch {
		s.refuseSize(c)
		return nil, false
	}
	body := c.Request.Body
	switch encoding := strings.ToLower(c.GetHeader("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip":
		var err error
		if body, err = gzip.NewReader(body); err != nil {
			refuse(c, http.StatusBadRequest, query.InvalidArgument, "the body is not gzip, as Content-Encoding says it is: %v", err)
			return nil, false
		}
	default:
		refuse(c, http.StatusUnsupportedMediaType, "unsupported_encoding", "Content-Encoding is %q; send gzip, or no encoding", encoding)
		return nil, false
	}
	return http.MaxBytesReader(c.Writer, body, s.MaxBatch), true
}

func (s server) refuseSize(c *gin.Context) {
	refuse(c, http.StatusRequestEntityTooLarge, "too_large",
		"the body is over %d bytes, and nothing was written; send it in parts, or use `sextant ingest`", s.MaxBatch)
}
