package adopt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/workspace/config"
)

// entry is a server as an editor spells it.
type entry struct {
	Type, Transport       string
	Command, Cwd, EnvFile string
	Args                  []any
	Env, Headers, OAuth   map[string]any
	URL, ServerURL        string
	Disabled              bool
	DisabledTools         []string
	Allow                 []string `json:"allow_tools"`
	Deny                  []string `json:"deny_tools"`
	Timeout               float64
}

func parseEntry(raw []byte) (e entry, err error) {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(raw, &e)); ok {
		return e, fmt.Errorf("its %q has a value of the wrong type", wrong.Field)
	}
	if e.URL = cmp.Or(e.URL, e.ServerURL); e.Command == "" && e.URL == "" {
		return e, errors.New("it has no command or URL")
	}
	return e, nil
}

func (e entry) arguments() (args []string) {
	for _, arg := range e.Args {
		args = append(args, fmt.Sprint(arg))
	}
	return args
}

// flag returns the value that the arguments give a flag.
func (e entry) flag(name string) string {
	args := e.arguments()
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, name+"="); ok {
			return value
		} else if arg == name && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

func program(command string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(command, `\`, "/")), ".exe")
}

// runs describes an entry without its secrets, which can be anywhere among its arguments.
func (e entry) runs(inFull bool) string {
	if e.Command == "" {
		if u, err := url.Parse(e.URL); err == nil {
			return u.Host
		}
		return ""
	}
	if !inFull {
		first, _, _ := strings.Cut(program(strings.Split(e.Command, " -")[0]), " ")
		return first
	}
	b := config.Backend{Command: e.Command, Args: e.arguments(), Env: map[string]string{}}
	for name, value := range e.Env {
		b.Env[name] = fmt.Sprint(value)
	}
	shown := backend.Show(&b)
	return strings.Join(append([]string{shown.Command}, shown.Args...), " ")
}

func (p *Plan) startsSextant(e entry) bool {
	return e.Command != "" && (program(e.Command) == "sextant" || resolved(e.Command) == resolved(p.options.Program))
}

var wrapped = regexp.MustCompile(`(?i)sextant\S* (.* )?stdio\b`)

// mayBeSextant recognises it behind a shell, a container or a proxy, and by its address.
func (p *Plan) mayBeSextant(name string, e entry) bool {
	line := strings.Join(append([]string{e.URL, e.Command}, e.arguments()...), " ")
	served := regexp.MustCompile(fmt.Sprintf(`//(localhost|127\.0\.0\.1|\[::1\]):%d/mcp\b`, p.options.Port))
	return strings.HasPrefix(strings.ToLower(name), "sextant") || wrapped.MatchString(line) || served.MatchString(line)
}

// identity is the same for entries that start the same server in the same way.
func (e entry) identity() string {
	text, _ := json.Marshal([]any{ // it came from JSON
		e.Command, e.arguments(), pairs(e.Env), e.Cwd, e.EnvFile, e.URL, pairs(e.Headers), pairs(e.OAuth),
		e.Disabled, fmt.Sprint(e.Allow), fmt.Sprint(slices.Concat(e.Deny, e.DisabledTools)),
	})
	return strings.ReplaceAll(string(text), "${env:", "${")
}

func pairs(values map[string]any) string { return fmt.Sprint(values) } // sorted, and alike for none and empty
