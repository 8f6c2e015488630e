package wire

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func TestEvents(t *testing.T) {
	stream := ": comment\r\n\r\nevent: endpoint\r\ndata: /a\r\n\r\nid: 1\nretry: 250\ndata:\n\nid: 2\ndata:{\ndata: }\n\nid: 3\ndata: cut off\n"
	var (
		e   events
		got []string
	)
	_ = e.read(iotest.OneByteReader(strings.NewReader(stream)), func(name string, data line) { got = append(got, name+"="+string(data.text)) })
	if fmt.Sprint(got) != "[endpoint=/a ={\n}]" || e.lastID != "2" || e.retry != 250*time.Millisecond {
		t.Errorf("got %q and %+v", got, e)
	}
}

func TestRecoverID(t *testing.T) {
	filler := strings.Repeat(`{"id":5},`, 200)
	for text, want := range map[string]int64{
		`{"jsonrpc":"2.0","id":7,"result":{"a":[` + filler:                          7,
		`{"id": 7, "jsonrpc": "2.0", "result": [` + filler:                          7,
		`{"result":{"a":[` + filler + `]},"jsonrpc":"2.0","id":7}`:                  7,
		`{"jsonrpc":"2.0","result":{"a":[` + filler + `]},"id":7}`:                  7,
		`{"jsonrpc":"2.0","result":{"a":[` + filler + `{"id":5}]}}`:                 0,
		`{"jsonrpc":"2.0","id":7,"method":"elicitation/create","params":[` + filler: 0,
		`{"method":"roots/list","params":[` + filler + `],"jsonrpc":"2.0","id":7}`:  0,
	} {
		if got := recoverID([]byte(text)); got != want {
			t.Errorf("%.60s gave %d, want %d", text, got, want)
		}
	}
}

func TestABatchIsReceived(t *testing.T) {
	var notified string
	s := newSession(Handler{Notified: func(method string) { notified = method }})
	p := &pending{answer: make(chan answer, 1)}
	s.pending[1] = p
	s.receive(line{[]byte(`[{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}, {"jsonrpc":"2.0","id":1,"result":{"a":1}}]`), true}, 0)
	if len(p.answer) != 1 || string((<-p.answer).result) != `{"a":1}` || notified != "notifications/tools/list_changed" {
		t.Errorf("the answer or the notification (%q) was lost", notified)
	}
	if s.receive(line{[]byte(`[1, "printed", {}]`), true}, 0) {
		t.Error("a printed list was taken for messages")
	}
}

func TestOutputKeepsTheCauseAndStaysSmall(t *testing.T) {
	s, child := newSession(Handler{Redact: func(text string) string { return text }}), &stdio{}
	s.transport = child
	for range 1000 {
		fmt.Fprintln(&child.output, strings.Repeat("chatter ", 100))
	}
	fmt.Fprint(&child.output, "Error: Cannot find module 'x'\n", strings.Repeat("    at somewhere\n", 20))
	if got := s.Output(); !strings.Contains(got, "Cannot find module") || len(got) > 400 || len(child.output.text) > 32<<10 {
		t.Errorf("kept %d bytes, and showed %s", len(child.output.text), got)
	}
}

func FuzzReceive(f *testing.F) {
	f.Add(`junk{"jsonrpc":"2.0","id":"1","result":{}}`)
	f.Add(`{"jsonrpc":"2.0","id":1,"error":{"code":1}}`)
	f.Add(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":1}}`)
	f.Fuzz(func(t *testing.T, text string) {
		s := newSession(Handler{Notified: func(string) {}})
		s.end(ErrClosed) // so that it answers nothing
		p := &pending{answer: make(chan answer, 1)}
		s.pending[1] = p
		if s.receive(line{[]byte(text), true}, 0); len(p.answer) > 0 {
			if a := <-p.answer; (a.err == nil) == (a.result == nil) {
				t.Errorf("got %s and %v", a.result, a.err)
			}
		}
	})
}
