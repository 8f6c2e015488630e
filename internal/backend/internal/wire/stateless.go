package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

const (
	// statelessVersion is the revision that has no initialize, and no requests from the server.
	statelessVersion = "2026-07-28"
	metaPrefix       = "io.modelcontextprotocol/"
	maxRounds        = 10
)

// Stateless reports whether the server speaks that revision, in which each request says what its client can do.
func (s *Session) Stateless() bool { return s.agreed.Load().meta != nil }

// discover adopts the stateless revision, if the server has it.
func (s *Session) discover(ctx context.Context, client any, capabilities json.RawMessage) (Peer, bool) {
	s.agreed.Store(&agreement{statelessVersion, map[string]any{
		metaPrefix + "protocolVersion": statelessVersion, metaPrefix + "clientInfo": client, metaPrefix + "clientCapabilities": capabilities,
	}})
	var found struct {
		Peer
		SupportedVersions []string
		Meta              map[string]json.RawMessage `json:"_meta"`
	}
	result, err := s.roundTrip(ctx, Request{Method: "server/discover", Timeout: 5 * time.Second})
	if err != nil || json.Unmarshal(result, &found) != nil || !slices.Contains(found.SupportedVersions, statelessVersion) {
		s.agreed.Store(&agreement{})
		return Peer{}, false
	}
	_ = json.Unmarshal(found.Meta[metaPrefix+"serverInfo"], &found.ServerInfo) // it is optional
	found.ProtocolVersion = statelessVersion
	changes := map[string]bool{}
	for _, list := range []string{"tools", "resources", "prompts"} {
		if gjson.GetBytes(result, "capabilities."+list+".listChanged").Bool() {
			changes[list+"ListChanged"] = true
		}
	}
	if len(changes) > 0 {
		s.spawn(func() {
			listen := Request{Method: "subscriptions/listen", Params: map[string]any{"notifications": changes}}
			for pause := time.Second; ; pause = min(2*pause, time.Minute) {
				if _, _ = s.roundTrip(s.ctx, listen); !sleep(s.ctx, pause) {
					return
				}
			}
		})
	}
	return found.Peer, true
}

// Call sends a request and returns its result as it arrived. A JSON-RPC error is
// a *jsonrpc.Error. The request is sent again only if the server's result asks
// for that, with answers to its questions.
func (s *Session) Call(ctx context.Context, r Request) (json.RawMessage, error) {
	for round := range maxRounds {
		result, err := s.roundTrip(ctx, r)
		if round > 0 && errors.Is(err, ErrUnsent) {
			return nil, errors.New(err.Error()) // the first round was sent
		}
		if err != nil || s.agreed.Load().meta == nil || gjson.GetBytes(result, "resultType").Str != "input_required" {
			return result, err
		}
		var wanted struct {
			InputRequests map[string]incoming
			RequestState  json.RawMessage
		}
		if err := json.Unmarshal(result, &wanted); err != nil {
			return nil, fmt.Errorf("its questions cannot be read: %w", err)
		}
		answers := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(wanted.InputRequests)) {
			q := wanted.InputRequests[key]
			if answers[key], err = s.handler.Asked(ctx, q.Method, q.Params, []any{r.Caller}); err != nil {
				return nil, fmt.Errorf("its question (%s) could not be answered: %w", q.Method, err)
			}
		}
		params := map[string]any{}
		maps.Copy(params, r.Params)
		params["inputResponses"] = answers
		if delete(params, "requestState"); wanted.RequestState != nil {
			params["requestState"] = wanted.RequestState
		}
		r.Params = params
	}
	return nil, fmt.Errorf("it still had questions after %d rounds", maxRounds)
}
