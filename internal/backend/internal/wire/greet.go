package wire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// agreement is the protocol revision in use.
type agreement struct {
	version string
	meta    map[string]any // what every request carries, in the stateless revision alone
}

// Peer is what a server says of itself.
type Peer struct {
	ProtocolVersion string
	ServerInfo      struct{ Name, Version string }
	Instructions    string
	Capabilities    struct{ Tools, Resources, Prompts, Experimental json.RawMessage } // nil: not offered
}

// Greet agrees on a revision of the protocol. It tries initialize first, because
// older servers exit or fall silent at any other opening.
func (s *Session) Greet(ctx context.Context, name, version string, capabilities json.RawMessage) (Peer, error) {
	client := map[string]string{"name": name, "version": version}
	result, err := s.roundTrip(ctx, Request{Method: "initialize", Params: map[string]any{
		"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": client,
	}})
	_, refused := errors.AsType[*jsonrpc.Error](err)
	if status, ok := errors.AsType[*StatusError](err); ok {
		// 404 with a JSON-RPC error is how the stateless revision refuses a method that it lacks.
		refused = status.Code == http.StatusBadRequest || refused && status.Code == http.StatusNotFound
	}
	web, _ := s.transport.(*streamable)
	// A server that keeps no session can ask questions and announce changes only in the stateless revision.
	if refused || err == nil && web != nil && web.id.Load() == "" {
		if peer, ok := s.discover(ctx, client, capabilities); ok {
			return peer, nil
		}
	}
	var peer Peer
	if err != nil {
		return peer, err
	}
	if err := json.Unmarshal(result, &peer); err != nil {
		return peer, fmt.Errorf("its answer to initialize cannot be read: %w", err)
	}
	s.agreed.Store(&agreement{version: peer.ProtocolVersion})
	if web != nil {
		// A server may ask for roots the moment it is greeted, and drops what it has no stream for.
		greeted := make(chan struct{})
		defer close(greeted)
		s.spawn(func() { web.listen(greeted) })
		select {
		case <-web.listening:
		case <-time.After(time.Second): // some send no headers until they have an event
		case <-ctx.Done():
		}
	}
	return peer, s.Notify(ctx, "notifications/initialized", nil)
}
