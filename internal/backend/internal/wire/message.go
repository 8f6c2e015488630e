package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// envelope is any message that we send.
type envelope struct {
	Version string         `json:"jsonrpc"`
	ID      any            `json:"id,omitempty"`
	Method  string         `json:"method,omitempty"`
	Params  map[string]any `json:"params,omitzero"`
	Result  any            `json:"result,omitempty"`
	Error   *jsonrpc.Error `json:"error,omitempty"`
}

// outgoing is an encoded message.
type outgoing struct {
	data    []byte // one line, with its newline
	method  string
	id      int64    // 0 unless it is a request
	request *Request // likewise
}

func encode(e envelope) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	e.Version = "2.0"
	err := enc.Encode(e)
	return b.Bytes(), err
}

func (s *Session) request(id int64, r *Request) (outgoing, error) {
	params := r.Params
	if meta := s.agreed.Load().meta; meta != nil || r.Progress != nil || len(r.Meta) > 0 {
		all := map[string]any{}
		maps.Copy(all, r.Meta)
		if maps.Copy(all, meta); r.Progress != nil {
			all["progressToken"] = id
		}
		if meta != nil && r.Capabilities != nil {
			all[metaPrefix+"clientCapabilities"] = r.Capabilities
		}
		params = map[string]any{"_meta": all}
		maps.Copy(params, r.Params)
	}
	data, err := encode(envelope{ID: id, Method: r.Method, Params: params})
	return outgoing{data, r.Method, id, r}, err
}

// incoming is any message that we receive.
type incoming struct {
	Version string `json:"jsonrpc"`
	ID      json.RawMessage
	Method  string
	Params  json.RawMessage
	Result  json.RawMessage
	Error   *jsonrpc.Error
}

// receive acts on one message, which came on the stream of request via, or 0.
// It reports whether it was one: servers print other things too.
func (s *Session) receive(l line, via int64) bool {
	var m incoming
	err := errTooLarge
	if l.whole {
		if err = json.Unmarshal(l.text, &m); err != nil {
			if s.receiveBatch(l.text, via) {
				return true
			}
			// Something printed without a newline runs into the next message.
			if at := messageStart.FindIndex(l.text); at != nil && at[0] > 0 {
				return s.receive(line{l.text[at[0]:], true}, via)
			}
			err = fmt.Errorf("its answer is not valid JSON-RPC: %w", err)
		}
	}
	asks := m.ID != nil && string(m.ID) != "null"
	switch {
	case err != nil:
		id := recoverID(l.text)
		if id == 0 && !l.whole {
			id = via
		}
		s.finish(id, answer{err: err})
		return id != 0
	case m.Version == "":
		return false
	case m.Method != "" && asks:
		s.answer(m, via)
	case m.Method == "notifications/progress":
		s.progress(m.Params)
	case m.Method != "":
		s.handler.Notified(m.Method)
	case m.Error != nil && !asks:
		s.finish(via, answer{err: m.Error})
		return via != 0
	case m.Error != nil:
		s.finish(number(m.ID), answer{err: m.Error})
	case len(m.Result) == 0 || m.Result[0] != '{':
		s.finish(number(m.ID), answer{err: errors.New("its answer has no result object")})
	default:
		s.finish(number(m.ID), answer{result: m.Result})
	}
	return true
}

// receiveBatch acts on a list of messages, which revision 2025-03-26 allows, and reports whether it held any.
func (s *Session) receiveBatch(text []byte, via int64) (received bool) {
	var batch []json.RawMessage
	_ = json.Unmarshal(text, &batch) // anything else leaves it empty
	for _, m := range batch {
		if m[0] == '{' && s.receive(line{m, true}, via) {
			received = true
		}
	}
	return received
}

var (
	errTooLarge  = fmt.Errorf("its answer is larger than the limit of %d MB; ask for less", MaxMessage>>20)
	messageStart = regexp.MustCompile(`\{\s*"(?:jsonrpc|result|id|method|error)"\s*:`)
	// Every SDK writes the id before or after the result, so it is near one end.
	leadingID  = regexp.MustCompile(`^\s*\{\s*(?:"jsonrpc"\s*:\s*"2.0"\s*,\s*"id"\s*:\s*(\d+)|"id"\s*:\s*(\d+)\s*,\s*"jsonrpc"\s*:\s*"2.0")\s*,\s*"(?:result|error)"`)
	trailingID = regexp.MustCompile(`^\s*\{\s*(?:"jsonrpc"\s*:\s*"2.0"\s*,\s*)?"(?:result|error)"(?s:.*)"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2.0"\s*)?\}\s*$`)
)

// recoverID finds which request an unreadable answer was for, or returns 0.
func recoverID(text []byte) int64 {
	text = ends(text)
	for _, pattern := range []*regexp.Regexp{leadingID, trailingID} {
		if m := pattern.FindSubmatch(text); m != nil {
			return number(bytes.Join(m[1:], nil))
		}
	}
	return 0
}

func (s *Session) progress(params json.RawMessage) {
	var n struct{ ProgressToken json.RawMessage }
	_ = json.Unmarshal(params, &n) // without a token it is nobody's
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.pending[number(n.ProgressToken)]; p != nil {
		select {
		case p.progress <- params:
		default: // a slow caller misses some, rather than hold up the others' answers
		}
	}
}

// answer answers a request of the server's.
func (s *Session) answer(m incoming, via int64) {
	callers, resume := s.hold(m.Method, via)
	s.spawn(func() {
		reply := envelope{ID: m.ID, Result: struct{}{}}
		if m.Method != "ping" {
			var err error
			if reply.Result, err = s.handler.Asked(s.ctx, m.Method, m.Params, callers); err != nil {
				reply.Result = nil
				if !errors.As(err, &reply.Error) {
					reply.Error = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
				}
			}
		}
		resume()
		if data, err := encode(reply); err == nil {
			_ = s.transport.send(s.ctx, outgoing{data: data}) // the call that waits for it will time out
		}
	})
}

// hold finds the requests that may have led to one of the server's. If a person
// is to answer it, their timers stop until resume starts them afresh.
func (s *Session) hold(method string, via int64) (callers []any, resume func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var held []*pending
	for id, p := range s.pending {
		if p.Caller == nil || via != 0 && id != via {
			continue
		}
		callers = append(callers, p.Caller)
		if p.timer != nil && method == "elicitation/create" {
			p.timer.Stop()
			p.holds++
			held = append(held, p)
		}
	}
	return callers, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, p := range held {
			if p.holds--; p.holds == 0 {
				p.timer.Reset(p.Timeout)
			}
		}
	}
}
