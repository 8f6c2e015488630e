package agents

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/backend/address"
	"github.com/sextant/sextant/internal/text/jsonc"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// Servers is an MCP client's list of servers.
var Servers = reader.Format{
	Name:    "mcp-config",
	Version: 1,
	Rank:    graph.RankSettings,
	Derive:  remember,
	Title:   "MCP client configs",
	Recognize: func(name string, head []byte) bool {
		base := strings.ToLower(path.Base(name))
		return slices.Contains([]string{".mcp.json", "mcp.json", "mcp_config.json", "claude_desktop_config.json"}, base) ||
			path.Ext(base) == ".json" && opensServers.Match(head)
	},
	Read: readServers,
}

var (
	opensServers = lazyregexp.New(`(?m)^(\s*\{\s*| {0,4}|\t)"mcpServers"\s*:`)
	faultLine    = lazyregexp.New(`^:(\d+):`)
	startsUs     = lazyregexp.New(`(?i)(^|[/\\])sextant(\.exe)?$`)
)

// settings parses JSON with comments. What is found in the result knows its place in text.
func settings(text string) (gjson.Result, error) {
	f, err := jsonc.Parse("", []byte(text))
	if err != nil { // the parser's own words can quote a secret
		fault := &reader.Error{Err: errors.New("this is not a valid JSON object; correct it there")}
		if m := faultLine.FindStringSubmatch(err.Error()); m != nil {
			fault.Line, _ = strconv.Atoi(m[1])
		}
		return gjson.Result{}, fault
	}
	standard, err := hujson.Standardize(f.Bytes()) // which turns comments into spaces
	return gjson.Result{Type: gjson.JSON, Raw: string(standard)}, err
}

// readPermissions reads Claude Code's or Cursor's lists. A tool that must be asked for is still used.
func readPermissions(text string) (*file, error) {
	root, err := settings(text)
	if err != nil {
		return nil, err
	}
	f := &file{}
	each := func(list string, found func(name string, line int)) {
		line, counted := 1, 0
		for _, rule := range root.Get(list).ForEach {
			line, counted = line+strings.Count(root.Raw[counted:rule.Index], "\n"), rule.Index
			if name := ruleName(strings.TrimSpace(rule.Str)); strings.HasPrefix(name, claudePrefix) || strings.Contains(name, ":") || name == "*" {
				found(name, line)
			}
		}
	}
	for _, list := range []string{"permissions.allow", "permissions.ask", "mcpAllowlist"} {
		each(list, f.allow)
	}
	each("permissions.deny", func(name string, _ int) { f.denied = append(f.denied, name) })
	return f, nil
}

// readServers keeps, of each server, only its name, its transport and where it connects.
func readServers(in *reader.Input) (batch reader.Extract, err error) {
	text, err := reader.ReadText(in, maxBytes)
	if err != nil {
		return batch, err
	}
	root, err := settings(string(text))
	if err != nil {
		return batch, err
	}
	for _, section := range []string{"mcpServers", "servers"} {
		for key, entry := range root.Get(section).ForEach {
			name, command, url := key.Str, entry.Get("command").Str, cmp.Or(entry.Get("url").Str, entry.Get("serverUrl").Str)
			switch {
			case command == "" && url == "" || entry.Get("disabled").Bool() || isUs(name) || startsUs.MatchString(command) && strings.Contains(entry.Get("args").Raw, `"stdio"`):
			case name == "" || strings.ContainsAny(name, ":,#"):
				in.Warnf("the server %.80q is left out, since its name is empty or has one of : , # which separate names", name)
			default:
				batch.Entities = append(batch.Entities, server(name, command, url, entry))
				batch.Define(backendURN(name), "", 1+strings.Count(root.Raw[:min(key.Index, len(root.Raw))], "\n"))
			}
		}
	}
	if len(batch.Entities) == 0 && in.Previous(in.Origin("")).Len() == 0 {
		return batch, reader.Unusable("it starts no MCP server other than Sextant")
	}
	return batch, nil
}

func server(name, command, url string, entry gjson.Result) graph.Entity {
	args, env := []string{command, url}, map[string]string{}
	for _, arg := range entry.Get("args").Array() {
		args = append(args, arg.String())
	}
	for variable, value := range entry.Get("env").ForEach {
		env[variable.Str] = value.String()
	}
	transport := "stdio"
	if command == "" {
		transport = "http"
	}
	return graph.Entity{
		URN: backendURN(name), Type: graph.KindBackend, Name: name, Source: "mcp-config",
		Properties: graph.NewProperties(map[string]any{"transport": transport, address.Property: address.Find(args, env)}),
	}
}

// isUs reports whether a server's name is the one that `sextant connect` gives.
func isUs(server string) bool { return server == "sextant" }

func backendURN(server string) string { return "backend:" + server }
