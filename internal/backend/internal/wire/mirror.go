package wire

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// headerMark is the key by which a schema asks for an argument to be repeated in a header.
const headerMark = "x-mcp-header"

// mirrors reports whether requests are repeated in headers: over HTTP, in the stateless revision.
func (s *Session) mirrors() bool {
	_, web := s.transport.(*streamable)
	return web && s.agreed.Load().meta != nil
}

// mirror repeats parts of a message in headers, for the proxies that route by them.
func mirror(header http.Header, m outgoing) {
	if m.method != "" {
		header.Set("Mcp-Method", m.method)
	}
	if m.request == nil {
		return
	}
	for _, key := range []string{"name", "uri"} {
		if name, ok := m.request.Params[key].(string); ok {
			header.Set("Mcp-Name", headerValue(name))
		}
	}
	if args, ok := m.request.Params["arguments"].(json.RawMessage); ok {
		mirrorArguments(header, gjson.ParseBytes(m.request.Schema), gjson.ParseBytes(args))
	}
}

func mirrorArguments(header http.Header, schema, args gjson.Result) {
	for name, property := range schema.Get("properties").Map() {
		value := args.Get(gjson.Escape(name))
		if value.IsObject() {
			mirrorArguments(header, property, value)
		} else if as := property.Get(headerMark).Str; as != "" && value.Type != gjson.Null {
			header.Set("Mcp-Param-"+as, headerValue(value.String()))
		}
	}
}

func headerValue(text string) string {
	if text != strings.TrimSpace(text) || strings.HasPrefix(text, "=?base64?") || strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(text)) + "?="
	}
	return text
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// CheckSchema says why a tool with this input schema cannot be called over this
// session, if it asks for headers that the protocol forbids. Such a tool must not be listed.
func (s *Session) CheckSchema(schema json.RawMessage) error {
	var parsed any
	if !s.mirrors() || !bytes.Contains(schema, []byte(headerMark)) {
		return nil
	}
	if err := json.Unmarshal(schema, &parsed); err != nil {
		return err
	}
	if !marksAllowed(parsed, true, map[string]bool{}) {
		return errors.New("each " + headerMark + " in its schema must be a header's name, used once, on a string, integer or boolean property")
	}
	return nil
}

// marksAllowed looks through a schema. It is direct if only "properties" led to it.
func marksAllowed(node any, direct bool, taken map[string]bool) bool {
	if list, ok := node.([]any); ok {
		return !slices.ContainsFunc(list, func(item any) bool { return !marksAllowed(item, false, taken) })
	}
	schema, _ := node.(map[string]any)
	for key, value := range schema {
		switch key {
		case headerMark:
			name, _ := value.(string)
			if name = strings.ToLower(name); !direct || !headerName.MatchString(name) || taken[name] || !primitive(schema["type"]) {
				return false
			}
			taken[name] = true
		case "properties":
			properties, _ := value.(map[string]any)
			for _, property := range properties {
				if !marksAllowed(property, direct, taken) {
					return false
				}
			}
		case "default", "examples", "const", "enum": // data, not schemas
		default:
			if !marksAllowed(value, false, taken) {
				return false
			}
		}
	}
	return true
}

// primitive reports whether a schema's type, or list of types, names none that a header cannot hold.
func primitive(kind any) bool {
	kinds, ok := kind.([]any)
	if !ok {
		kinds = []any{kind}
	}
	return !slices.ContainsFunc(kinds, func(k any) bool { return k == "number" || k == "object" || k == "array" })
}
