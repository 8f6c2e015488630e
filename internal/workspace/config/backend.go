package config

import (
	"path"
	"slices"
	"strings"
	"time"
)

// The values of [Backend.Type].
const (
	Stdio  = "stdio"
	HTTP   = "http" // streamable HTTP
	SSE    = "sse"
	Import = "import" // a Python module's FastMCP object
)

// Backend is one MCP server behind the gateway, with its variables expanded.
// Command, Args, Env, URL, Headers and OAuth may hold secrets: never show them.
type Backend struct {
	Name        string
	Type        string
	Description string
	// File is the config file that names it.
	File string
	// Problem says why the entry cannot be used, with its file and line. It
	// fails this backend alone.
	Problem string

	Command string // for Import, the interpreter
	Args    []string
	Env     map[string]string // added to Sextant's own environment
	Dir     string            // empty: Sextant's working folder

	Module    string
	ServerVar string

	URL     string
	Headers map[string]string
	OAuth   OAuth
	// GuessedType is set when the entry has a URL but no type, so that the other HTTP transport is worth trying.
	GuessedType bool

	CallTimeout  time.Duration
	StartTimeout time.Duration
	ToolTimeouts map[string]time.Duration
	AllowTools   []string
	DenyTools    []string

	// Addresses are the databases and hosts that the entry itself names, without their logins.
	Addresses []string

	// Substituted holds, by name, what each ${NAME} in the entry stood for.
	Substituted map[string]string
}

// OAuth is a client that was registered with a server's authorisation server
// beforehand. Without a ClientID, one is registered at login.
type OAuth struct {
	ClientID     string `json:"clientId"`
	ClientSecret string `json:"clientSecret"`
	CallbackPort int    `json:"callbackPort"` // 0: any free port
	RedirectURI  string `json:"redirectUri"`  // if another than the usual one was registered
}

// Allows reports whether a tool may be listed and called. Deny outranks allow.
func (b *Backend) Allows(tool string) bool {
	matches := func(pattern string) bool { return glob(pattern, tool) }
	return !slices.ContainsFunc(b.DenyTools, matches) && (len(b.AllowTools) == 0 || slices.ContainsFunc(b.AllowTools, matches))
}

// Timeout returns how long a call of a tool may take.
func (b *Backend) Timeout(tool string) time.Duration {
	if timeout, ok := b.ToolTimeouts[tool]; ok {
		return timeout
	}
	return b.CallTimeout
}

// Selects reports whether any selector names a tool. A selector is "server",
// "server.tool", "server:tool" or a bare "tool", and may use * and ?.
func Selects(selectors []string, server, tool string) bool {
	return slices.ContainsFunc(selectors, func(s string) bool {
		return glob(s, server) || glob(s, tool) || glob(s, server+"."+tool) || glob(s, server+":"+tool)
	})
}

// Python's globs, which these lists were written for, negate with "!" and give a slash no special meaning.
var asPathGlob = strings.NewReplacer("/", "\x00", "[!", "[^")

// glob matches in any letter case, so that "*delete*" also stops "DeleteFile".
func glob(pattern, name string) bool {
	ok, _ := path.Match(asPathGlob.Replace(strings.ToLower(pattern)), strings.ReplaceAll(strings.ToLower(name), "/", "\x00"))
	return ok
}
