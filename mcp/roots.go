package mcp

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// rootsWait bounds the wait for a client that offers roots and does not answer.
const rootsWait = 2 * time.Second

// UseRoots has the server ask its one client for its folders before the first
// tool call. It is for stdio alone: a remote client must not choose what a server reads.
func (s *Server) UseRoots(use func(folders ...string)) {
	var asking sync.Once
	s.sdk.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if call, ok := req.(*sdk.CallToolRequest); ok {
				asking.Do(func() { use(rootsOf(ctx, call.Session)...) })
			}
			return next(ctx, method, req)
		}
	})
}

//nolint:staticcheck // roots are deprecated, and are still all that some editors tell of their project
func rootsOf(ctx context.Context, session *sdk.ServerSession) (folders []string) {
	if p := session.InitializeParams(); p == nil || p.Capabilities == nil || p.Capabilities.RootsV2 == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, rootsWait)
	defer cancel()
	listed, err := session.ListRoots(ctx, nil)
	if err != nil {
		return nil // the checkout is then found as for a client without roots
	}
	for _, root := range listed.Roots {
		if u, err := url.Parse(root.URI); err == nil && u.Scheme == "file" {
			path := filepath.FromSlash(u.Path)
			if drive := strings.TrimPrefix(path, `\`); filepath.VolumeName(drive) != "" { // file:///C:/work
				path = drive
			}
			folders = append(folders, path)
		}
	}
	return folders
}
