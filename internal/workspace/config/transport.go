package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// readTransport reads how an entry's server is started or reached.
func (c *Config) readTransport(b *Backend, e *entry) error {
	word, address := cmp.Or(e.Type, e.Transport), cmp.Or(e.URL, e.ServerURL)
	b.Type = entryTypes[strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(word))]
	switch {
	case b.Type != "":
	case word != "":
		return fmt.Errorf("has the type %q; use stdio, http, sse or import", word)
	case e.Module != "":
		b.Type = Import
	case e.Command != "" || address == "":
		b.Type = Stdio
	default:
		b.Type, b.GuessedType = HTTP, true
	}
	if b.Type == Stdio || b.Type == Import {
		return c.readProgram(b, e)
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New(`needs a "url" that starts with http:// or https://`)
	}
	if b.GuessedType && path.Base(u.Path) == "sse" {
		b.Type = SSE
	}
	b.URL, b.OAuth, b.Headers = address, e.OAuth, map[string]string{}
	for name, value := range e.Headers {
		b.Headers[name] = strings.TrimSpace(string(value))
	}
	return nil
}

func (c *Config) readProgram(b *Backend, e *entry) (err error) {
	b.Command, b.Dir, b.Env = e.Command, c.BasePath, map[string]string{}
	if b.Type == Import {
		if e.Module == "" {
			return errors.New(`needs a "module" to import`)
		}
		b.Command, b.Dir = cmp.Or(e.Command, c.python()), c.base()
		b.Module, b.ServerVar = e.Module, cmp.Or(e.ServerVar, "mcp")
	}
	if b.Command == "" {
		return errors.New(`needs a "command" to run, or a "url"`)
	}
	if strings.HasPrefix(b.Command, "~") {
		if b.Command, err = absolute(b.Command, c.base()); err != nil {
			return err
		}
	}
	if e.Cwd != "" {
		if b.Dir, err = absolute(e.Cwd, c.base()); err != nil {
			return err
		}
	}
	for _, arg := range e.Args {
		b.Args = append(b.Args, string(arg))
	}
	for name, value := range c.dotenv {
		if _, set := os.LookupEnv(name); !set {
			b.Env[name] = value
		}
	}
	if e.EnvFile != "" {
		file, err := absolute(e.EnvFile, c.workspace())
		if err != nil {
			return err
		}
		values, err := readEnvFile(file)
		if err != nil {
			return fmt.Errorf("cannot use its envFile: %w", err)
		}
		maps.Copy(b.Env, values)
	}
	for name, value := range e.Env {
		b.Env[name] = string(value)
	}
	return nil
}

// base is the folder in which modules are imported and from which "cwd" is taken.
func (c *Config) base() string { return cmp.Or(c.BasePath, filepath.Dir(c.File)) }

// python returns the interpreter for import backends.
func (c *Config) python() string {
	if c.Python != "" {
		return c.Python
	}
	var candidates []string
	for _, venv := range []string{os.Getenv("VIRTUAL_ENV"), filepath.Join(c.base(), ".venv"), filepath.Join(c.base(), "venv")} {
		if venv != "" {
			candidates = append(candidates, filepath.Join(venv, "bin", "python"), filepath.Join(venv, "Scripts", "python"))
		}
	}
	for _, candidate := range append(candidates, "python3") {
		if _, err := exec.LookPath(candidate); err == nil {
			return candidate
		}
	}
	return "python"
}
