package gatewaytest

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// Client is a client on a server's standard streams. It is safe for concurrent use.
type Client struct {
	// Greeting is the result of initialize.
	Greeting gjson.Result

	t       testing.TB
	writing sync.Mutex
	to      io.Writer
	ended   chan struct{}

	mu      sync.Mutex
	lastID  int64
	pending map[int64]chan gjson.Result
}

// Connect greets a server.
func Connect(t testing.TB, name string, to io.Writer, from io.Reader) *Client {
	c := &Client{t: t, to: to, ended: make(chan struct{}), pending: map[int64]chan gjson.Result{}}
	go func() {
		defer close(c.ended)
		lines := bufio.NewScanner(from)
		for lines.Buffer(nil, 256<<20); lines.Scan(); {
			if m := gjson.Parse(lines.Text()); m.Get("id").Exists() {
				c.mu.Lock()
				if waiting := c.pending[m.Get("id").Int()]; waiting != nil {
					waiting <- m
					delete(c.pending, m.Get("id").Int())
				}
				c.mu.Unlock()
			}
		}
	}()
	c.Greeting = c.Request("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"`+name+`","version":"1"}}`)
	c.write(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

func (c *Client) write(line string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := io.WriteString(c.to, line+"\n"); err != nil {
		c.t.Error(err)
	}
}

// Request returns a request's result, and fails the test if there is none.
func (c *Client) Request(method, params string) gjson.Result {
	answer := make(chan gjson.Result, 1)
	c.mu.Lock()
	c.lastID++
	id := c.lastID
	c.pending[id] = answer
	c.mu.Unlock()
	c.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, params))
	select {
	case m := <-answer:
		if m.Get("error").Exists() {
			c.t.Errorf("%s %.200s: %s", method, params, m.Get("error"))
		}
		return m.Get("result")
	case <-c.ended:
		c.t.Errorf("the server hung up on %s", method)
		return gjson.Result{}
	}
}

// Call returns a tool's result.
func (c *Client) Call(tool, args string) gjson.Result {
	return c.Request("tools/call", `{"name":"`+tool+`","arguments":`+args+`}`)
}

// Ask returns the texts of a tool's result, after "ERROR: " if it has isError.
func (c *Client) Ask(tool, args string) string {
	result := c.Call(tool, args)
	var texts []string
	for _, text := range result.Get("content.#.text").Array() {
		texts = append(texts, text.Str)
	}
	if result.Get("isError").Bool() {
		return "ERROR: " + strings.Join(texts, "\n")
	}
	return strings.Join(texts, "\n")
}
