package prove

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/redact"
)

const (
	// patience allows for a local model that has to be loaded first.
	patience = 5 * time.Minute
	maxReply = 8 << 20
)

// model is a chat model behind an OpenAI-compatible endpoint.
type model struct{ base, key, name string }

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"function"`
	// Extra is what some servers need sent back with the call.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// arguments are JSON in a string, though some servers send the object itself.
func (c toolCall) arguments() (json.RawMessage, bool) {
	text := cmp.Or(gjson.ParseBytes(c.Function.Arguments).String(), "{}")
	return json.RawMessage(text), json.Valid([]byte(text))
}

// choose takes the endpoint's first model, unless one is named.
func (m *model) choose(ctx context.Context) error {
	if m.name != "" {
		return nil
	}
	reply, err := m.request(ctx, http.MethodGet, "models", nil)
	if m.name = reply.Get("data.0.id").Str; err == nil && m.name == "" {
		err = fmt.Errorf("%s lists no model; name one with --model", redact.Setting(m.base))
	}
	return err
}

func (m *model) chat(ctx context.Context, messages []message, tools []*sdk.Tool) (out message, err error) {
	functions := make([]any, len(tools))
	for i, t := range tools {
		functions[i] = map[string]any{"type": "function", "function": map[string]any{"name": t.Name, "description": t.Description, "parameters": t.InputSchema}}
	}
	body, err := json.Marshal(map[string]any{"model": m.name, "messages": messages, "tools": functions})
	if err != nil {
		return out, err
	}
	reply, err := m.request(ctx, http.MethodPost, "chat/completions", body)
	if err == nil && json.Unmarshal([]byte(reply.Get("choices.0.message").Raw), &out) != nil {
		err = fmt.Errorf("%s did not answer with a chat completion; its URL usually ends in /v1", redact.Setting(m.base))
	}
	out.Role = "assistant"
	return out, err
}

func (m *model) request(ctx context.Context, method, path string, body []byte) (reply gjson.Result, err error) {
	address, err := url.Parse(m.base)
	if err != nil || address.Host == "" {
		return reply, errors.New("the endpoint must be a URL, such as http://127.0.0.1:11434/v1")
	}
	address.Path = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/chat/completions") + "/" + path
	shown := redact.Setting(address.String())
	r, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return reply, err
	}
	r.Header.Set("Content-Type", "application/json")
	if m.key != "" {
		r.Header.Set("Authorization", "Bearer "+m.key)
	}
	response, err := (&http.Client{Timeout: patience}).Do(r)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return reply, fmt.Errorf("%s does not answer: %w", shown, failure.Err)
	} else if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if reply = gjson.ParseBytes(text); err != nil || response.StatusCode == http.StatusOK {
		return reply, err
	}
	said := cmp.Or(reply.Get("error.message").Str, reply.Get("error").Str, string(text))
	said = redact.Known(said, m.key)
	advice := map[int]string{http.StatusUnauthorized: "; set prove_key", http.StatusNotFound: "; check the model's name, and that the URL ends in /v1"}
	return reply, fmt.Errorf("%s answered %s: %s%s", shown, response.Status, md.Brief(said, 300), advice[response.StatusCode])
}
