package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

// tool is a backend's tool, with its backend's name.
type tool struct {
	server string
	backend.Tool
}

func (t tool) String() string { return t.server + ":" + t.Name }

func (t tool) shape() *toolschema.Schema { return toolschema.Parse(string(t.InputSchema)) }

// tools returns the tools of some backends, in order.
func (g *Gateway) tools(ctx context.Context, servers ...string) (all []tool, err error) {
	for _, server := range servers {
		tools, err := g.pool.Tools(ctx, server)
		if err != nil && !errors.Is(err, backend.ErrUnknown) { // a reload has just removed it
			return nil, err
		}
		for _, t := range tools {
			all = append(all, tool{server, t})
		}
	}
	return all, nil
}

// serverNamed returns a backend's name as the config spells it.
func (g *Gateway) serverNamed(name string) (string, error) {
	name = strings.TrimPrefix(strings.TrimSpace(name), backend.URN(""))
	names := g.pool.Names()
	if slices.Contains(names, name) {
		return name, nil
	}
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) }); i >= 0 {
		return names[i], nil
	}
	return "", notFound("server", name, names, "list_capabilities lists them")
}

// find returns the tool that a model means. The server may be left out, if it
// is in the tool's name or only one has such a tool.
func (g *Gateway) find(ctx context.Context, server, name string) (tool, error) {
	server, name = strings.TrimSpace(server), strings.TrimSpace(name)
	if name == "" && strings.Contains(server, ":") {
		server, name = "", server
	}
	if name == "" {
		return tool{}, errors.New("tool is missing: give the name of one, which search_capabilities finds")
	}
	if t, ok, err := g.findSpelled(ctx, name); ok {
		return t, err
	}
	var failure error
	if server != "" {
		spelled, err := g.serverNamed(server)
		if failure = err; err == nil {
			server = spelled
			if t, err := g.pool.Tool(ctx, server, name); err == nil || !errors.Is(err, backend.ErrUnknown) && !qualified(name, server) {
				return tool{server, t}, err
			}
		}
	}
	for _, s := range g.pool.Names() {
		if full := strings.TrimPrefix(name, "tool:"); qualified(full, s) && (server == "" || server == s || failure != nil) {
			bare := strings.TrimPrefix(full[len(s)+1:], "_")
			if t, err := g.pool.Tool(ctx, s, bare); !errors.Is(err, backend.ErrUnknown) {
				return tool{s, t}, err
			}
		}
	}
	if failure != nil {
		return tool{}, failure
	}
	return g.findAnywhere(ctx, server, name)
}

var notInEditorName = regexp.MustCompile(`[^\w-]+`)

// findSpelled finds a tool by the name that an editor gave it before its server was moved here: mcp__SERVER__TOOL.
func (g *Gateway) findSpelled(ctx context.Context, name string) (found tool, ok bool, err error) {
	for _, server := range g.pool.Names() {
		bare, spelled := strings.CutPrefix(name, "mcp__"+notInEditorName.ReplaceAllString(server, "_")+"__")
		if !spelled {
			continue
		}
		if t, err := g.pool.Tool(ctx, server, bare); !errors.Is(err, backend.ErrUnknown) {
			return tool{server, t}, true, err
		}
		tools, err := g.tools(ctx, server)
		if i := slices.IndexFunc(tools, func(t tool) bool { return notInEditorName.ReplaceAllString(t.Name, "_") == bare }); i >= 0 {
			return tools[i], true, err
		}
	}
	return tool{}, false, nil
}

// qualified reports whether a name is server:tool, or one of its other spellings.
func qualified(name, server string) bool {
	rest, ok := strings.CutPrefix(name, server)
	return ok && len(rest) > 1 && (strings.ContainsAny(rest[:1], ":./") || strings.HasPrefix(rest, "__"))
}

// findAnywhere finds a tool whose name is unique, or says what else could be meant.
func (g *Gateway) findAnywhere(ctx context.Context, server, name string) (tool, error) {
	statuses, err := g.statuses(ctx)
	if err != nil {
		return tool{}, err
	}
	all, err := g.tools(ctx, g.pool.Names()...)
	if err != nil {
		return tool{}, err
	}
	var names, same []string
	var found tool
	for _, t := range all {
		if names = append(names, t.String()); t.Name == name {
			same, found = append(same, md.Code(t.String())), t
		}
	}
	switch {
	case server == "" && len(same) == 1:
		return found, nil
	case server == "" && len(same) > 1:
		return tool{}, unknownError{fmt.Errorf("several servers have a tool of that name, so give server too: %s", md.List(same, 10))}
	case server != "" && !qualified(name, server):
		name = server + ":" + name
	}
	return tool{}, notFound("tool", name, names, strings.Join(append([]string{"search_capabilities finds one by what it does"}, troubles(statuses)...), ". "))
}

// unknownError says that a name means nothing.
type unknownError struct{ error }

func (unknownError) Is(target error) bool { return target == backend.ErrUnknown }

// notFound offers the three names nearest to a wrong one.
func notFound(kind, name string, names []string, advice string) error {
	name = md.Clip(name, 120)
	distance := func(a, b string) int {
		if len(a) > 2 && strings.Contains(b, a) {
			return min(2, len(b)-len(a))
		}
		return levenshtein.ComputeDistance(a, b)
	}
	bare := func(name string) string { return name[strings.IndexByte(name, ':')+1:] }
	wanted, far := strings.ToLower(name), make(map[string]int, len(names))
	for _, n := range names {
		lower := strings.ToLower(n)
		far[n] = 4*distance(bare(wanted), bare(lower)) + min(distance(wanted, lower), 12)
	}
	nearest := slices.SortedFunc(slices.Values(names), func(a, b string) int { return cmp.Or(far[a]-far[b], cmp.Compare(a, b)) })
	nearest = nearest[:min(3, len(nearest))]
	for i := range nearest {
		nearest[i] = md.Code(nearest[i])
	}
	text := fmt.Sprintf("there is no %s %s", kind, md.Code(name))
	if len(nearest) > 0 {
		text += ". Nearest: " + strings.Join(nearest, ", ")
	}
	return unknownError{errors.New(text + ". " + advice + ".")}
}
