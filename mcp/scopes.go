package mcp

import (
	"context"
	"encoding/json"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/server/access"
	"github.com/sextant/sextant/mcp/gateway"
)

func scopeOf(q query.Question) access.Scope {
	if q.Writes {
		return access.Write
	}
	return access.Read
}

// scopeOfTool returns what one of Sextant's own tools needs. A backend's tool is
// there only for those who may call it.
func scopeOfTool(name string) access.Scope {
	for _, q := range query.Questions {
		if q.Tool != "" && q.Tool == name {
			return scopeOf(q)
		}
	}
	if scope, ok := gatewayScopes[name]; ok {
		return scope
	}
	return access.Any
}

var gatewayScopes = gateway.Scopes()

// identifying puts the server's identity in every request's context, and tells
// whoever calls a tool that is withheld from them why it is not there.
func (s *Server) identifying(next sdk.MethodHandler) sdk.MethodHandler {
	who := s.options.Identity
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		if call, ok := req.(*sdk.CallToolRequest); ok && call.Params != nil {
			if scope := scopeOfTool(call.Params.Name); !who.Can(scope) {
				s.options.Audit.Record(s.options.Namespace, who.Refused(time.Now(), scope, call.Params.Name))
				return refusal(call, who.Lacks(call.Params.Name, scope))
			}
		}
		return next(access.With(ctx, who), method, req)
	}
}

// refusal is a tool's error that does not pass through the SDK, which would give
// it the resultType that the stateless revisions ask for. Only decoding sets that.
func refusal(call *sdk.CallToolRequest, text string) (sdk.Result, error) {
	var r sdk.CallToolResult
	if revision, _ := call.Params.Meta[sdk.MetaKeyProtocolVersion].(string); revision >= firstStateless {
		if err := json.Unmarshal([]byte(`{"resultType":"complete"}`), &r); err != nil {
			return nil, err
		}
	}
	r.Content, r.IsError = result(text, true).Content, true
	return &r, nil
}
