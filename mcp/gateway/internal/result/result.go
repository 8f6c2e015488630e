// Package result carries a backend's tool result to the client. What is not
// shortened passes as the bytes that the backend sent, so no number is rounded
// and no kind of content is lost.
package result

import (
	"encoding/json"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway/internal/ladder"
)

// Result is a tool's result.
type Result struct {
	IsError bool

	blocks     []block
	structured string // JSON; "" for none
	meta       sdk.Meta
}

// block is one piece of content. The SDK takes only its own kinds of content,
// so a block poses as text, and writes itself.
type block struct {
	*sdk.TextContent
	raw string
}

func (b block) MarshalJSON() ([]byte, error) { return []byte(b.raw), nil }

func (b block) isText() bool { return gjson.Get(b.raw, "type").Str == "text" }

func (b block) text() string { return gjson.Get(b.raw, "text").Str }

func textBlock(text string) block {
	raw, _ := (&sdk.TextContent{Text: text}).MarshalJSON() // a string always encodes
	return block{raw: string(raw)}
}

// Failure returns a result that reports an error.
func Failure(text string) *Result { return &Result{IsError: true, blocks: []block{textBlock(text)}} }

// Parse reads the result of tools/call.
func Parse(raw []byte) *Result {
	r, parsed := &Result{}, gjson.Parse(strings.ToValidUTF8(string(raw), "\ufffd"))
	if !parsed.IsObject() {
		return Failure("The backend answered with " + md.Code(md.Clip(parsed.Raw, 200)) + ", which is no tool result.")
	}
	for key, value := range parsed.ForEach {
		switch {
		case value.Type == gjson.Null:
		case key.Str == "isError":
			r.IsError = value.Bool()
		case key.Str == "structuredContent":
			r.structured = value.Raw
		case key.Str == "content":
			for _, item := range value.Array() {
				if item.Get("type").Str == "" { // a client would reject the whole result
					r.blocks = append(r.blocks, textBlock(item.String()))
				} else {
					r.blocks = append(r.blocks, block{raw: item.Raw})
				}
			}
		case key.Str == "_meta":
			r.meta = Meta(value)
		}
	}
	// Many clients show a model only the content.
	if len(r.blocks) == 0 && r.structured != "" {
		r.Note(r.structured)
	}
	return r
}

// OfConnection reports whether a key of _meta speaks of one connection, and so does not pass through a gateway.
func OfConnection(key string) bool {
	return key == "progressToken" || strings.HasPrefix(key, "io.modelcontextprotocol/")
}

// Meta returns the part of a backend's _meta that reaches the client.
func Meta(sent gjson.Result) (meta sdk.Meta) {
	for name, member := range sent.ForEach {
		if sent.IsObject() && !OfConnection(name.Str) {
			if meta == nil {
				meta = sdk.Meta{}
			}
			meta[name.Str] = json.RawMessage(member.Raw)
		}
	}
	return meta
}

// Content returns a piece of content that is sent as it was received.
func Content(raw string) sdk.Content { return block{raw: raw} }

// ForSessions suits a result to the revisions before 2026-07-28, in which structured content must be an object.
func (r *Result) ForSessions() {
	if r.structured != "" && !gjson.Parse(r.structured).IsObject() {
		r.structured = `{"result":` + r.structured + "}"
	}
}

// Note adds a text after the backend's own content.
func (r *Result) Note(text string) { r.blocks = append(r.blocks, textBlock(text)) }

// Links returns the URIs of the resources that it links to.
func (r *Result) Links() (uris []string) {
	for _, b := range r.blocks {
		if gjson.Get(b.raw, "type").Str == "resource_link" {
			uris = append(uris, gjson.Get(b.raw, "uri").Str)
		}
	}
	return uris
}

// Hash tells this result from a different one.
func (r *Result) Hash(seed maphash.Seed) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, b := range r.blocks {
		_, _ = h.WriteString(b.raw)
	}
	_, _ = h.WriteString(r.structured)
	return h.Sum64()
}

// Size returns the bytes of its content.
func (r *Result) Size() int {
	size := len(r.structured)
	for _, b := range r.blocks {
		size += len(b.raw)
	}
	return size
}

// SDK returns the result as the server sends it.
func (r *Result) SDK() *sdk.CallToolResult {
	out := &sdk.CallToolResult{IsError: r.IsError, Meta: r.meta, Content: make([]sdk.Content, len(r.blocks))}
	for i, b := range r.blocks {
		out.Content[i] = b
	}
	if r.structured != "" {
		out.StructuredContent = json.RawMessage(r.structured)
	}
	return out
}

// Shorten brings the result's text under a limit in characters, once save has
// kept the original and given it an id. Other content stays as it is, but for
// long structured content that only repeats the text, which goes with it.
func (r *Result) Shorten(limit int, save func(original string) (id string, err error)) {
	if r.Size() < limit {
		return
	}
	var texts []string
	for _, b := range r.blocks {
		if b.isText() {
			texts = append(texts, b.text())
		}
	}
	original := strings.Join(texts, "\n")
	if ladder.Fits(original, limit) {
		return
	}
	id, err := save(original)
	if err != nil {
		r.Note(fmt.Sprintf("[This result is whole, because its original could not be saved: %v]", err))
		return
	}
	const noticeRoom = 300
	short, how := ladder.Shorten(original, max(limit-noticeRoom, limit/2))
	notice := fmt.Sprintf("[Shortened from %s to: %s. The original is %s: read or grep it with retrieve_spill.]\n",
		md.Count(utf8.RuneCountInString(original), "character"), how, id)
	first := slices.IndexFunc(r.blocks, block.isText)
	r.blocks = slices.Insert(slices.DeleteFunc(r.blocks, block.isText), first, textBlock(notice+short))
	if !ladder.Fits(r.structured, limit) && repeats(r.structured, original, texts) {
		r.structured = ""
	}
}

// repeats reports whether structured content says no more than the text: it is
// that text's JSON, or its one member holds the text, as servers' SDKs make it.
func repeats(structured, text string, parts []string) bool {
	same := func(value gjson.Result, text string) bool {
		if value.Type == gjson.String {
			return value.Str == text
		}
		return json.Valid([]byte(text)) && canonical(value.Raw) == canonical(text) // gjson's check has no limit of depth
	}
	value := gjson.Parse(structured)
	if structured == text || same(value, text) {
		return true
	}
	members := value.Map()
	for _, only := range members {
		return len(members) == 1 && (same(only, text) || only.IsArray() && slices.EqualFunc(only.Array(), parts, same))
	}
	return false
}

// canonical writes JSON with one spelling of its spaces, strings and order of keys.
func canonical(text string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // it is valid
	out, _ := json.Marshal(value)
	return string(out)
}
