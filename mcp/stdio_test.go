package mcp

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"
)

const slowCall = `{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"impact","arguments":{"urn":"slow"}}}`

// One call is held, as it is while a large graph loads. Everything else is
// answered meanwhile, and the call is too, though the input has long ended.
func TestStdioTranscript(t *testing.T) {
	asker := newEcho()
	input := strings.Join([]string{
		"\ufeff" + initialize + "\r",
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
		slowCall,
		"",
		"hello",
		`{"id":9}`,
		`{"jsonrpc":"2.0","id":4,"method":"tools/list"}`,
		`{"jsonrpc":"2.0","id":5,"method":"no/such"}`,
	}, "\n")
	fromServer, out := io.Pipe()
	go func() {
		out.CloseWithError(New(asker, Options{}).ServeStdio(t.Context(), strings.NewReader(input), out))
	}()
	lines := bufio.NewScanner(fromServer)
	var early string
	for range 5 {
		lines.Scan()
		early += lines.Text() + "\n"
	}
	for _, want := range []string{
		`"id":1,"result":{`, `"id":null,"error":{"code":-32700`, `"id":null,"error":{"code":-32600`,
		`"name":"assemble_context"`, `"id":5,"error":{"code":-32601`,
	} {
		if !strings.Contains(early, want) {
			t.Errorf("no %s in:\n%s", want, early)
		}
	}
	close(asker.release)
	if !lines.Scan() || !strings.Contains(lines.Text(), "impactmap[urn:slow]") {
		t.Errorf("the held call got %q", lines.Text())
	}
	if lines.Scan() || lines.Err() != nil {
		t.Errorf("at the end: %q, %v", lines.Text(), lines.Err())
	}
}

func TestStdioRefusesAnEndlessLine(t *testing.T) {
	err := New(newEcho(), Options{}).ServeStdio(t.Context(), strings.NewReader(strings.Repeat("x", maxMessage+1)), io.Discard)
	if err == nil || !strings.Contains(err.Error(), "at most 16 MB") {
		t.Errorf("got %v", err)
	}
}

func TestStdioStopsWithItsContext(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := New(newEcho(), Options{}).ServeStdio(ctx, silent, io.Discard); err != nil {
		t.Error(err)
	}
}
