package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// lastAnswersWait bounds the wait, after the end of input, for calls still running.
const lastAnswersWait = 30 * time.Second

// ServeStdio serves one client, a message to a line, until in or ctx ends.
// Calls that were read before the end of in are still answered.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxMessage)
	err := s.sdk.Run(ctx, &stdio{lines: lines, out: out, pending: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1)})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// stdio is the SDK's transport with two changes. A line that is no message is
// answered with an error, where the SDK would hang up; and the end of input
// waits for answers, so that a script can pipe requests in.
type stdio struct {
	sdk.Connection

	lines  *bufio.Scanner
	unread []byte

	writing sync.Mutex
	out     io.Writer

	mu       sync.Mutex
	pending  map[jsonrpc.ID]bool
	answered chan struct{}
}

func (s *stdio) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	transport := sdk.IOTransport{Reader: stdioBytes{s}, Writer: stdioBytes{s}, MaxLineLength: -1}
	s.Connection, err = transport.Connect(ctx)
	return s, err
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := s.Connection.Read(ctx)
	if errors.Is(err, io.EOF) {
		s.awaitAnswers(ctx)
	}
	// A subscription lasts as long as the connection, so it is never answered.
	if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() && r.Method != "subscriptions/listen" {
		s.mu.Lock()
		s.pending[r.ID] = true
		s.mu.Unlock()
	}
	return message, err
}

func (s *stdio) Write(ctx context.Context, message jsonrpc.Message) error {
	err := s.Connection.Write(ctx, message)
	if r, ok := message.(*jsonrpc.Response); ok {
		s.mu.Lock()
		delete(s.pending, r.ID)
		s.mu.Unlock()
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (s *stdio) awaitAnswers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastAnswersWait)
	defer cancel()
	for ctx.Err() == nil {
		s.mu.Lock()
		left := len(s.pending)
		s.mu.Unlock()
		if left == 0 {
			return
		}
		select {
		case <-s.answered:
		case <-ctx.Done():
		}
	}
}

// stdioBytes is the stream as the SDK sees it: only lines that it can decode.
type stdioBytes struct{ s *stdio }

func (b stdioBytes) Read(p []byte) (int, error) {
	s := b.s
	for len(s.unread) == 0 {
		if !s.lines.Scan() {
			if err := s.lines.Err(); err != nil {
				return 0, fmt.Errorf("reading a message of at most %d MB: %w", maxMessage>>20, err)
			}
			return 0, io.EOF
		}
		line := bytes.TrimSpace(bytes.TrimPrefix(s.lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if fault := check(line); fault == nil {
			s.unread = append(bytes.Clone(line), '\n')
		} else if _, err := fmt.Fprintf(b, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", fault.Code, fault.Message); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}

func (b stdioBytes) Write(p []byte) (int, error) {
	b.s.writing.Lock()
	defer b.s.writing.Unlock()
	return b.s.out.Write(p)
}

func (stdioBytes) Close() error { return nil }

// check says what is wrong with a line, if it is not a message or a batch of them.
func check(line []byte) *jsonrpc.Error {
	if !json.Valid(line) {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON; send one message to a line"}
	}
	if plainRequest(line) {
		return nil
	}
	var batch []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &batch) != nil || len(batch) == 0 {
		batch = []json.RawMessage{line}
	}
	for _, message := range batch {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is not a JSON-RPC 2.0 message"}
		}
	}
	return nil
}

// plainRequest recognises the usual message without the SDK's decoder, which
// allocates 64 KB each time and would add a quarter to a proxied call's garbage.
func plainRequest(line []byte) bool {
	version, method := false, false
	for key, value := range gjson.ParseBytes(line).ForEach {
		switch {
		case key.Str == "jsonrpc" && value.Str == "2.0":
			version = true
		case key.Str == "method" && value.Str != "":
			method = true
		case key.Str == "params", key.Str == "id" && (value.Type == gjson.String || len(value.Raw) < 16 && strings.Trim(value.Raw, "0123456789") == ""):
		default:
			return false
		}
	}
	return version && method
}
