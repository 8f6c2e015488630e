package adopt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/internal/text/jsonc"
	"github.com/sextant/sextant/internal/workspace/config"
)

var (
	// Keys that Sextant acts on as an editor does, or that change nothing about the server.
	portable = strings.Fields(`type transport description command args env cwd envFile url serverUrl headers oauth disabled disabledTools
		timeout autoApprove alwaysAllow name gallery version`)
	portableOAuth = []string{"clientId", "clientSecret", "callbackPort"}
	transports    = regexp.MustCompile(`^(?i)(|stdio|http|sse|streamable[-_]?http)$`)

	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	reference  = regexp.MustCompile(`\$\{[^}]*\}`)
	variable   = regexp.MustCompile(`^\$\{(env:)?(\w+)(:-[^}]*)?\}$`)
	prompted   = regexp.MustCompile(`^\$\{(\w+):[^-]`)
)

// translation is an entry as Sextant's config must spell it to mean the same.
type translation struct {
	entry json.RawMessage
	// variables are those that the editor was asked to look up.
	variables []string

	from   entry
	source *Source
	root   string // of the project; empty for the user's own servers
	err    error
}

// translate fails for an entry that Sextant cannot run as its editor does.
func translate(raw json.RawMessage, e entry, s *Source, root string) (translation, error) {
	t := translation{from: e, source: s}
	if s.Scope != "user" {
		t.root = root
	}
	if err := t.check(raw); err != nil {
		return t, err
	}
	text := jsonString.ReplaceAllFunc(raw, func(quoted []byte) []byte {
		if was := gjson.ParseBytes(quoted).Str; reference.MatchString(was) {
			return encode(reference.ReplaceAllStringFunc(was, func(ref string) string { return t.respell(ref, was) }))
		}
		return quoted
	})
	file, err := jsonc.Parse("", text)
	if err = cmp.Or(t.err, err); err != nil {
		return t, err
	}
	now, _ := parseEntry(text) // only its strings have changed
	if e.Command != "" {
		err = cmp.Or(t.anchor(file, "cwd", cmp.Or(now.Cwd, t.root)), t.anchor(file, "envFile", now.EnvFile))
	}
	if e.Timeout > 0 && err == nil {
		err = file.Set(config.EditorTimeout(e.Timeout), "default_timeout")
	}
	t.entry = compact(file.Bytes())
	return t, err
}

func (t *translation) check(raw json.RawMessage) error {
	e := t.from
	switch kind := cmp.Or(e.Type, e.Transport); {
	case e.Disabled:
		return errors.New("it is turned off")
	case !transports.MatchString(kind):
		return fmt.Errorf("its transport, %q, is not one that Sextant speaks", kind)
	case e.Command == "" && !strings.HasPrefix(e.URL, "http") && !strings.HasPrefix(e.URL, "${"):
		return errors.New("its URL is not an HTTP one")
	}
	for key := range gjson.ParseBytes(raw).ForEach {
		if !slices.Contains(portable, key.Str) && strings.TrimLeft(key.Str, "_$/") == key.Str {
			return fmt.Errorf("only %s can act on its %q", t.source.Editor, key.Str)
		}
	}
	for key := range gjson.GetBytes(raw, "oauth").ForEach {
		if !slices.Contains(portableOAuth, key.Str) {
			return fmt.Errorf("only %s can act on its %q", t.source.Editor, "oauth."+key.Str)
		}
	}
	if e.OAuth["clientId"] != nil && (t.source.editor.Name == "claude" || e.OAuth["callbackPort"] == nil) {
		return fmt.Errorf("its OAuth client is registered for %s, which may also hold its secret; to move it, add it by hand with oauth.redirectUri", t.source.Editor)
	}
	return nil
}

// anchor makes a relative path absolute, since Sextant would take it from another folder.
func (t *translation) anchor(file *jsonc.File, key, path string) error {
	switch {
	case path == "":
		return nil
	case filepath.IsAbs(path) || strings.ContainsAny(path[:1], "~$/"):
	case t.root == "":
		return fmt.Errorf("its %s depends on the folder that is open", key)
	default:
		path = filepath.Join(t.root, path)
	}
	return file.Set(path, key)
}

// respell returns what Sextant reads as the editor reads a ${...} within some text.
func (t *translation) respell(ref, within string) string {
	editor := t.source.editor.Name
	if editor == "claude-desktop" { // it expands nothing
		return escaped(ref)
	}
	parts := variable.FindStringSubmatch(ref)
	switch name := ref[2 : len(ref)-1]; {
	case name == "/":
		return "${pathSeparator}"
	case name == "userHome" || name == "pathSeparator":
		return ref
	case strings.HasPrefix(name, "workspaceFolder") || name == "workspaceRoot" || strings.HasPrefix(name, "CLAUDE_PROJECT_DIR"):
		if t.root == "" || strings.HasPrefix(name, "workspaceFolder:") {
			t.err = fmt.Errorf("its %s depends on the folder that is open", ref)
		} else if name == "workspaceFolderBasename" {
			return filepath.Base(t.root)
		}
		return t.root
	case parts == nil:
		if kind := prompted.FindStringSubmatch(ref); kind != nil {
			t.err = fmt.Errorf("only %s can fill in its ${%s:…}", t.source.Editor, kind[1])
		}
		return ref
	case parts[1] != "":
		if editor != "claude" {
			t.variables = append(t.variables, parts[2])
		}
		return ref
	}
	// A bare name is Claude Code's spelling. Elsewhere, and where only the entry's
	// own env sets it, it is meant for the program: mcp-remote and shells expand it.
	own, given := t.from.Env[parts[2]]
	given = given && own != within
	if _, set := os.LookupEnv(parts[2]); editor == "claude" && (set || !given) || set && !given {
		return ref
	}
	return escaped(ref)
}

func escaped(ref string) string {
	if variable.MatchString(ref) {
		return "$" + ref
	}
	return ref
}
