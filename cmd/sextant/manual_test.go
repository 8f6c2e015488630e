package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/tailscale/hujson"

	"github.com/sextant/sextant/internal/query"
	"github.com/sextant/sextant/internal/workspace/config"
)

// These tests hold the README and docs/ to the program. Write a config as a
// jsonc block, and a command with its output as a console block, in which
// "…" stands for any text and lines may be left out or wrapped.

func TestManualNamesRealCommandsAndFlags(t *testing.T) {
	seen := 0
	for _, p := range manual(t) {
		for _, e := range p.examples() {
			seen++
			if _, err := commandOf(e); err != nil {
				t.Errorf("%s: sextant %s: %v", p.path, strings.Join(e.args, " "), err)
			}
		}
	}
	if seen < 100 {
		t.Errorf("found only %d commands", seen)
	}
}

// commandOf returns an example's command, such as "tools add".
func commandOf(e example) (string, error) {
	root := (&app{}).root()
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	cmd, rest, err := root.Find(e.args)
	if err != nil {
		return "", err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	err = cmd.ParseFlags(rest)
	if _, unknown := errors.AsType[*pflag.NotExistError](err); unknown || err != nil && !e.inProse { // which may have N for a number
		return "", err
	}
	if words := cmd.Flags().Args(); cmd.HasSubCommands() && len(words) > 0 && commandName.MatchString(words[0]) {
		return "", errors.New("no such command")
	}
	return strings.TrimPrefix(cmd.CommandPath(), "sextant "), nil
}

var commandName = regexp.MustCompile(`^[a-z-]+$`)

// runnable is false for an example that needs a server, a terminal, another program or files that the demo lacks.
func runnable(e example) bool {
	name, _ := commandOf(e)
	local := slices.Contains([]string{"ingest", "check", "connect", "origins list", "token create", "audit", "backup", "restore", "tools hook"}, name) ||
		slices.ContainsFunc(query.Questions, func(q query.Question) bool { return q.Command == name })
	return local && e.whole && !slices.ContainsFunc(e.args, func(word string) bool {
		return strings.Contains(word, "://") || word == "-" || name == "check" && (len(e.args) == 1 || word == "--backend" || word == "--base")
	})
}

func TestManualExamplesRunOnTheDemo(t *testing.T) {
	t.Parallel()
	u, project := newUser(t), t.TempDir()
	u.check(os.CopyFS(project, os.DirFS("../../fixtures/demo")))
	run := func(args ...string) (string, error) {
		var out bytes.Buffer
		cmd := u.command("sextant", args...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = project, &out, &out
		err := cmd.Run()
		return out.String(), err
	}
	if out, err := run("ingest", "."); err != nil {
		t.Fatal(err, out)
	}
	ran := map[string]bool{}
	for _, p := range manual(t) {
		for _, e := range p.examples() {
			line := strings.Join(e.args, " ")
			if !runnable(e) || ran[line+e.output] {
				continue
			}
			ran[line+e.output] = true
			out, err := run(e.args...)
			if err != nil {
				t.Errorf("%s: sextant %s: %v\n%s", p.path, line, err, out)
			} else if missing := notShown(e.output, out); missing != "" {
				t.Errorf("%s: sextant %s does not print %q at that point of\n%s", p.path, line, missing, out)
			}
		}
	}
	if len(ran) < 20 {
		t.Errorf("ran only %d examples", len(ran))
	}
}

// notShown returns the first piece of an excerpt that the output lacks, or has out of order.
func notShown(excerpt, output string) string {
	output = strings.Join(strings.Fields(output), " ")
	for piece := range strings.FieldsFuncSeq(excerpt, func(r rune) bool { return r == '\n' || r == '…' }) {
		var found bool
		if _, output, found = strings.Cut(output, strings.Join(strings.Fields(piece), " ")); !found {
			return piece
		}
	}
	return ""
}

func TestManualJSONIsValidAndItsConfigsLoad(t *testing.T) {
	for _, variable := range append(environment(t.TempDir()), "SERVER_SECRET=example", "TICKETS_TOKEN=example") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	u, file := newUser(t), filepath.Join(t.TempDir(), "config.json")
	for _, p := range manual(t) {
		for _, b := range p.blocks {
			var err error
			switch b.language {
			case "json":
				_, err = hujson.Parse([]byte(b.text))
			case "jsonc":
				u.check(os.WriteFile(file, []byte(b.text), 0o600))
				var c *config.Config
				if c, err = config.Load(file); err == nil && len(c.Warnings) > 0 {
					err = errors.New(c.Warnings[0])
				}
			}
			if err != nil {
				t.Errorf("%s: %v\n%s", p.path, err, b.text)
			}
		}
	}
}

func TestManualLinksResolve(t *testing.T) {
	pages, linked := manual(t), map[string]bool{}
	for _, p := range pages {
		for _, link := range p.links {
			if strings.Contains(link, ":") {
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := p.path
			if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
				linked[target] = true
			}
			i := slices.IndexFunc(pages, func(p page) bool { return p.path == target })
			if _, err := os.Stat(target); err != nil || anchor != "" && i >= 0 && !slices.Contains(pages[i].anchors, anchor) {
				t.Errorf("%s: the link to %s leads nowhere", p.path, link)
			}
		}
	}
	for _, p := range pages {
		if !linked[p.path] && strings.Contains(p.path, "docs") {
			t.Errorf("no page links to %s", p.path)
		}
	}
}

func TestManualTableOfToolsIsTheCodes(t *testing.T) {
	table := "<!-- generated: tools -->\n| Tool | Command | Route | Parameters and defaults |\n|---|---|---|---|\n"
	for _, q := range query.Questions {
		var parameters []string
		for _, p := range q.Params {
			if text := "`" + p.Name + "`"; p.Default != nil && p.Default != 0 {
				parameters = append(parameters, fmt.Sprintf("%s (%v)", text, p.Default))
			} else {
				parameters = append(parameters, text)
			}
		}
		method := map[bool]string{false: "GET", true: "POST"}[q.Writes]
		table += fmt.Sprintf("| `%s` | `%s` | `%s %s` | %s |\n", q.Tool, cmp.Or(q.Command, "check"), method, q.Route, strings.Join(parameters, ", "))
	}
	const file = "../../docs/tools.md"
	u := newUser(t)
	page, err := os.ReadFile(file)
	u.check(err)
	want := regexp.MustCompile(`(?s)<!-- generated: tools -->.*?<!-- end -->`).ReplaceAllLiteral(page, []byte(table+"\n<!-- end -->"))
	if *update {
		u.check(os.WriteFile(file, want, 0o600))
	} else if !bytes.Equal(page, want) || !bytes.Contains(page, []byte(table)) {
		t.Errorf("run `make docs`, which writes:\n%s", table)
	}
}
