package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/internal/backend/address"
	"github.com/sextant/sextant/internal/text/jsonc"
)

// entry is a server as any editor or gateway spells it.
type entry struct {
	Type, Transport, Description string
	Command, Cwd, EnvFile        string
	Args                         []scalar
	Env, Headers                 map[string]scalar
	URL, ServerURL               string
	OAuth                        OAuth
	Module                       string
	ServerVar                    string                 `json:"server_var"`
	Timeout                      json.Number            `json:"default_timeout"`
	EditorTimeout                any                    `json:"timeout"`
	ToolTimeouts                 map[string]json.Number `json:"tool_timeouts"`
	Allow                        []string               `json:"allow_tools"`
	Deny                         []string               `json:"deny_tools"`
	DisabledTools                []string
}

// scalar is a string that may be written as a number or a boolean.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.IndexByte(`"{[n`, data[0]) < 0 {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

var (
	// Keys that are read, then those that editors keep for themselves.
	entryKeys = strings.Fields(`type transport description command cwd envFile args env headers url serverUrl oauth module server_var
		default_timeout tool_timeouts allow_tools deny_tools disabledTools disabled timeout
		autoApprove alwaysAllow name gallery version dev`)
	entryTypes = map[string]string{"stdio": Stdio, "http": HTTP, "streamablehttp": HTTP, "sse": SSE, "import": Import}
	prompted   = regexp.MustCompile(`\$\{input:[^}"]*\}`)
)

func (c *Config) readBackends(file *jsonc.File) error {
	for _, section := range []string{"backends", "mcpServers", "servers"} {
		members, err := file.Members(section)
		if err != nil {
			return err
		}
		for _, m := range members {
			var flags struct{ Disabled bool }
			if json.Unmarshal(m.Value, &flags) != nil && isAnnotation(m.Name) || flags.Disabled || string(m.Value) == "null" {
				continue
			}
			where := fmt.Sprintf("%s:%d", c.File, m.Line)
			if m.Name == "" || strings.ContainsAny(m.Name, ":,") {
				return fmt.Errorf("%s: the backend name %q must not be empty or contain a colon or comma, which separate names; rename it", where, m.Name)
			}
			if i := slices.IndexFunc(c.Backends, func(b Backend) bool { return b.Name == m.Name }); i >= 0 {
				c.warn("%s: backend %s replaces an earlier one of that name", where, m.Name)
				c.Backends = slices.Delete(c.Backends, i, i+1)
			}
			b := Backend{Name: m.Name, File: c.File, CallTimeout: seconds(c.CallTimeout), StartTimeout: seconds(c.StartTimeout)}
			if err := c.readEntry(&b, m.Value, where); err != nil {
				b.Problem = fmt.Sprintf("%s: backend %s %v", where, m.Name, err)
				c.warn("%s", b.Problem)
			}
			c.Backends = append(c.Backends, b)
		}
	}
	return nil
}

func (c *Config) readEntry(b *Backend, raw json.RawMessage, where string) error {
	var fields map[string]json.RawMessage
	if json.Unmarshal(raw, &fields) != nil {
		return errors.New(`must be an object with a "command" or a "url"`)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !isAnnotation(name) && !slices.ContainsFunc(entryKeys, func(k string) bool { return strings.EqualFold(k, name) }) {
			c.warn("%s: backend %s: unknown key %q is ignored", where, b.Name, name)
		}
	}
	b.Substituted = map[string]string{}
	for _, match := range reference.FindAllSubmatch(raw, -1) {
		b.Substituted[string(match[1])], _ = c.lookup(string(match[1]))
	}
	expanded, unset := c.expandJSON(raw)
	var e entry
	err := json.Unmarshal(expanded, &e)
	// The filters hold even for an entry that cannot start, since its stored tools are still listed.
	b.Description, b.AllowTools, b.DenyTools = e.Description, e.Allow, slices.Concat(e.Deny, e.DisabledTools)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("has a value of the wrong type (%s) in %q", wrong.Value, wrong.Field)
	} else if err != nil {
		return errors.New("has a timeout that is not a number of seconds")
	}
	if unset != nil {
		return unset
	}
	if input := prompted.Find(raw); input != nil {
		return fmt.Errorf("uses %s, which only VS Code can ask for; write ${NAME} and export that variable", input)
	}
	for _, pattern := range slices.Concat(b.AllowTools, b.DenyTools) {
		if _, err := path.Match(asPathGlob.Replace(pattern), ""); err != nil {
			return fmt.Errorf("has the tool pattern %q, which is not a glob", pattern)
		}
	}
	c.readTimeouts(b, &e, where)
	b.Addresses = e.addresses()
	return c.readTransport(b, &e)
}

// addresses leaves out .env, which every backend is given whether or not it needs it.
func (e *entry) addresses() []string {
	args, env := []string{e.Command, e.URL, e.ServerURL}, map[string]string{}
	for _, arg := range e.Args {
		args = append(args, string(arg))
	}
	for name, value := range e.Env {
		env[name] = string(value)
	}
	return address.Find(args, env)
}

func (c *Config) readTimeouts(b *Backend, e *entry, where string) {
	clamped := func(name string, n json.Number) time.Duration {
		value, _ := n.Float64() // too large is infinite, and clamped
		return seconds(c.clamp(key{name: b.Name + "." + name, limits: "1,600"}, value, where))
	}
	if given, ok := e.EditorTimeout.(float64); ok && given > 0 {
		b.CallTimeout = seconds(EditorTimeout(given))
	}
	if e.Timeout != "" {
		b.CallTimeout = clamped("default_timeout", e.Timeout)
	}
	b.ToolTimeouts = map[string]time.Duration{}
	for _, tool := range slices.Sorted(maps.Keys(e.ToolTimeouts)) {
		if n := e.ToolTimeouts[tool]; n != "" {
			b.ToolTimeouts[tool] = clamped("tool_timeouts."+tool, n)
		}
	}
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

// EditorTimeout returns the seconds that an editor's "timeout" stands for. Claude Code counts milliseconds, and others seconds.
func EditorTimeout(given float64) float64 {
	if given >= 1000 {
		given /= 1000
	}
	return min(max(given, 1), 600)
}
