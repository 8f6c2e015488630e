package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sextant/sextant/internal/editor"
	"github.com/sextant/sextant/internal/server/client"
	"github.com/sextant/sextant/internal/workspace/config"
)

const (
	entryName   = "sextant"
	projectData = ".sextant"
)

type connection struct {
	editor                editor.Editor
	url                   string
	write, project, token bool
}

func (a *app) connectCommand() *cobra.Command {
	var c connection
	cmd := &cobra.Command{
		Use:   "connect " + strings.Join(editor.Names(), "|"),
		Short: "Print the entry that connects an editor, or add it with --write",
		Long: `Print the entry that connects an editor, or add it with --write, which keeps the
rest of the editor's file as it is, comments included. In a git repository,
--write also imports that repository.

The entry has the editor start ` + "`sextant stdio`" + ` itself, with any --data, --config or
--demo that you give here. With --url it names a running server instead.`,
		Example: `  sextant connect cursor --write
  sextant connect claude --project --write
  sextant connect windsurf --url http://127.0.0.1:8080/mcp`,
		ValidArgs: editor.Names(),
		Args: func(_ *cobra.Command, args []string) error {
			var ok bool
			if c.editor, ok = editor.Lookup(strings.Join(args, " ")); !ok {
				return usagef("name one editor: %s", strings.Join(editor.Names(), ", "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.connect(cmd.Context(), c) },
	}
	cmd.Flags().BoolVar(&c.write, "write", false, "add the entry to the editor's file")
	cmd.Flags().BoolVar(&c.project, "project", false, "give this repository its own entry and data folder")
	cmd.Flags().StringVar(&c.url, "url", "", "the `address` of a running server")
	cmd.Flags().BoolVar(&c.token, "token", false, "with --url, have the editor send the token in $"+client.TokenVariable+" (default: if your config has one)")
	a.demoFlag(cmd)
	return cmd
}

func (a *app) connect(ctx context.Context, c connection) error {
	root, inRepository := repositoryRoot()
	ownData := c.project && c.url == "" && a.dataDir == "" && !a.demo
	if ownData {
		a.dataDir = filepath.Join(root, projectData)
	}
	entry, err := a.entry(c)
	if err != nil {
		return err
	}
	path, inProject := c.editor.ProjectFile(root)
	if !c.project || !inProject {
		if path, err = c.editor.UserFile(); err != nil {
			return err
		}
		if c.project { // it has one file for all projects
			entry.Name += "-" + notInName.ReplaceAllString(filepath.Base(root), "-")
		}
	}
	if !c.write {
		return a.printEntry(c.editor, entry, path)
	}
	changed, err := writeEntry(c.editor, entry, path)
	if err == nil && ownData {
		err = makeIgnoredFolder(a.dataDir)
	}
	local := c.url == "" && !a.demo
	if err == nil && local && inRepository {
		err = a.with(ctx, func(w *workspace) error { return a.importQuietly(ctx, w, root) })
	}
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(map[string]any{"file": path, "name": entry.Name, "changed": changed})
	case changed:
		a.printf("Wrote the entry %q to %s. Restart %s, or reload its MCP servers.", entry.Name, path, c.editor.Title)
	default:
		a.printf("%s already has the entry %q.", path, entry.Name)
	}
	if entry.Headers != nil {
		a.printf("Set %s in the environment that %s starts in.", client.TokenVariable, c.editor.Title)
	} else if local && !inRepository {
		a.printf("To add to its graph: %s", a.suggest("ingest PATH"))
	}
	return nil
}

// importQuietly imports a repository, and says so in a line.
func (a *app) importQuietly(ctx context.Context, w *workspace, root string) (err error) {
	var report ingestion
	if report.graph, err = w.Snapshot(ctx); err != nil {
		return err
	}
	if _, err := a.ingestPath(ctx, w.target(), root, &report); err != nil {
		return err
	}
	err = w.Index(ctx, w.progress.items("Indexing"))
	w.progress.stop()
	if n := report.graph.Counts(); len(report.Errors) > 0 {
		a.notef("note: %s", report.Errors[0].Message)
	} else if !a.json {
		a.printf("Imported %s; answers follow its files from now on. The graph has %s.", root, sizeOf(n.Entities, n.Edges, n.Documents))
	}
	return err
}

var notInName = regexp.MustCompile(`[^\w-]+`)

func (a *app) entry(c connection) (editor.Server, error) {
	settings, err := a.config()
	if err != nil {
		return editor.Server{}, err
	}
	if c.url != "" {
		u, err := url.Parse(c.url)
		if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return editor.Server{}, usagef("--url must be a server's address, such as http://127.0.0.1:8080/mcp")
		}
		if !c.editor.TakesURL() {
			return editor.Server{}, usagef("%s's file cannot name a server by its address; leave --url out", c.editor.Title)
		}
		if strings.Trim(u.Path, "/") == "" {
			u.Path = "/mcp"
		}
		if a.namespace != "" && strings.HasSuffix(strings.TrimSuffix(u.Path, "/"), "/mcp") {
			u = u.JoinPath(a.namespace)
		}
		return remoteEntry(c.editor, u.String(), c.token || settings.Token != ""), nil
	}
	if err := a.databaseTravels(); err != nil {
		return editor.Server{}, err
	}
	program, err := executable()
	args := append([]string{"stdio"}, a.travelling(settings, settings.Named)...)
	if folder := c.editor.ProjectVariable(); a.checkout != "" {
		named, absErr := filepath.Abs(a.checkout)
		args, err = append(args, "--checkout", named), errors.Join(err, absErr)
	} else if folder != "" && !a.demo {
		args = append(args, "--checkout", folder)
	}
	return editor.Server{Name: entryName, Command: program, Args: args}, err
}

// travelling returns the flags that bring a command in an editor's file to this
// one's graph. An editor starts it from another folder, and without the shell's variables.
func (a *app) travelling(c *config.Config, withConfig bool) (flags []string) {
	if a.demo {
		flags = append(flags, "--demo")
	} else if a.dataDir != "" || os.Getenv("SEXTANT_DATA") != "" || os.Getenv("SEXTANT_INDEX_DIR") != "" {
		flags = append(flags, "--data", c.DataDir)
	}
	if a.namespace != "" || os.Getenv("SEXTANT_NAMESPACE") != "" {
		flags = append(flags, "--namespace", c.Namespace)
	}
	if withConfig {
		flags = append(flags, "--config", c.File)
	}
	return flags
}

// databaseTravels refuses a database that a command written into an editor's
// file would not find. Its URL cannot go along, since it may hold a password.
func (a *app) databaseTravels() error {
	if a.demo || a.database == "" && os.Getenv("SEXTANT_DATABASE") == "" {
		return nil
	}
	return usagef(`the editor would not see --database or SEXTANT_DATABASE; set "database" in the config instead, or connect to the team's server with --url`)
}

// remoteEntry refers to the token by a variable, since editors' files get committed and shared.
func remoteEntry(e editor.Editor, address string, token bool) editor.Server {
	entry := editor.Server{Name: entryName, URL: address}
	if token {
		entry.Headers = map[string]string{"Authorization": "Bearer " + e.Variable(client.TokenVariable)}
	}
	return entry
}

func (a *app) printEntry(e editor.Editor, entry editor.Server, path string) error {
	snippet, err := e.Snippet(entry)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(json.RawMessage(snippet))
	}
	a.notef("Add this to %s, or run again with --write:", path)
	_, err = a.stdout.Write(snippet)
	return err
}

func writeEntry(e editor.Editor, entry editor.Server, path string) (changed bool, err error) {
	file, err := e.Open(path)
	if err == nil {
		err = file.Set(entry)
	}
	if err != nil {
		return false, fmt.Errorf("%w; the file was left as it is", err)
	}
	return file.Save()
}
