package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/google/go-cmp/cmp"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sextant/sextant/internal/backend/orderdesk"
	"github.com/sextant/sextant/internal/server"
	"github.com/sextant/sextant/internal/server/web"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/internal/workspace/namespace"
)

var update = flag.Bool("update", false, "add to testdata/promised, where nothing is changed or removed; write the table of tools")

// promised holds what releases have given to others to rely on.
var promised = filepath.Join("testdata", "promised")

// surface is what other programs can rely on, with one promise to a line.
type surface []string

func (s *surface) addf(format string, args ...any) { *s = append(*s, fmt.Sprintf(format, args...)) }

func TestPromisedSurface(t *testing.T) {
	u, now := newUser(t), surface{}
	now.commands((&app{}).root())
	now.settings()
	now.routes()
	now.served(u)
	u.check(now.source(filepath.Join("..", "..")))
	slices.Sort(now)
	now = slices.Compact(now)

	file := filepath.Join(promised, "surface.txt")
	text, err := os.ReadFile(file)
	if !*update || !errors.Is(err, fs.ErrNotExist) {
		u.check(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	broken, added := now.against(recorded)
	added = slices.DeleteFunc(added, func(line string) bool { return !promisable(filepath.Join("..", ".."), line) })
	switch {
	case len(broken) > 0:
		t.Errorf("others rely on what %s lists, so keep it working beside whatever replaces it:\n%s", file, strings.Join(broken, "\n"))
	case len(added) > 0 && *update:
		all := slices.Sorted(slices.Values(append(recorded, added...)))
		u.check(os.MkdirAll(promised, 0o750))
		u.check(os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o600))
	case len(added) > 0:
		t.Errorf("these are new; if they can be kept for ever, record them with `make promise`:\n%s", strings.Join(added, "\n"))
	}
}

// requires parts a tool or a route from an argument that it cannot do without.
// Such a line is the caller's duty, so it may go, but not come.
const requires = " requires "

// against returns the promises that s breaks, and those that it adds.
func (s surface) against(recorded []string) (broken, added []string) {
	for _, line := range recorded {
		if !slices.Contains(s, line) && !strings.Contains(line, requires) {
			broken = append(broken, "gone: "+line)
		}
	}
	for _, line := range s {
		switch subject, _, duty := strings.Cut(line, requires); {
		case slices.Contains(recorded, line):
		case duty && slices.Contains(recorded, subject):
			broken = append(broken, "stricter: "+line)
		default:
			added = append(added, line)
		}
	}
	return broken, added
}

func TestASurfaceMayOnlyGrow(t *testing.T) {
	recorded := []string{"tool a", "tool a requires x", "tool b"}
	broken, added := surface{"tool a", "tool a requires y", "tool c", "tool c requires z"}.against(recorded)
	want := [][]string{{"gone: tool b", "stricter: tool a requires y"}, {"tool c", "tool c requires z"}}
	if diff := cmp.Diff(want, [][]string{broken, added}); diff != "" {
		t.Error(diff)
	}
}

func (s *surface) commands(cmd *cobra.Command) {
	name := "command " + cmd.CommandPath()
	s.addf("%s", name)
	for _, alias := range cmd.Aliases {
		s.addf("command %s %s", cmd.Parent().CommandPath(), alias)
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if s.addf("%s --%s %s", name, f.Name, f.Value.Type()); f.Shorthand != "" {
			s.addf("%s -%s is --%s", name, f.Shorthand, f.Name)
		}
	})
	for _, sub := range cmd.Commands() {
		s.commands(sub)
	}
}

func (s *surface) settings() {
	for _, f := range reflect.VisibleFields(reflect.TypeFor[config.Config]()) {
		key := f.Tag.Get("key")
		if key == "" {
			continue
		}
		s.addf("config %s %s", key, strings.TrimPrefix(f.Type.String(), "*"))
		s.addf("env SEXTANT_%s", strings.ToUpper(key))
		for _, name := range strings.Fields(strings.ReplaceAll(f.Tag.Get("env"), ",", " ")) {
			s.addf("env %s", name)
		}
		for _, word := range strings.Fields(strings.ReplaceAll(f.Tag.Get("enum"), ",", " ")) {
			s.addf("config %s = %s", key, word)
		}
	}
}

func (s *surface) routes() {
	router := server.Handler(server.Options{Spaces: new(namespace.Set), Routes: web.Routes(web.Options{})})
	for _, r := range router.(*gin.Engine).Routes() {
		s.addf("route %s %s", r.Method, r.Path)
	}
}

// served adds what a server with everything on says of its tools and routes.
func (s *surface) served(u *user) {
	skills := u.t.TempDir()
	u.check(os.WriteFile(filepath.Join(skills, "SKILL.md"), []byte("Water the ferns.\n"), 0o600))
	u.front(object{"desk": object{"command": "sextant", "args": []string{orderdesk.Command}}}, "SEXTANT_SKILL_DIRS="+skills)
	_, url := u.serve()
	for tool, err := range u.connect(&sdk.StreamableClientTransport{Endpoint: url + "/mcp"}).Tools(u.t.Context(), nil) {
		u.check(err)
		s.tool(tool.Name, tool.InputSchema.(object))
	}
	_, description, err := request("GET", url+"/v1/openapi.json", "")
	u.check(err)
	u.check(s.openAPI(description))
}
