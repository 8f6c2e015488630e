// Package config reads Sextant's settings: defaults, then one file of JSON with
// comments, then the environment. A key is a tagged field of a struct that
// [Config] embeds, so a new group of keys is a new file and one line here.
package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// Config holds every setting, within its range.
type Config struct {
	Server
	Access
	Graph
	Search
	Embedding
	Gateway
	Discovery
	Calls
	Usage
	Adoption
	Checks

	// File is the file that was read, if any.
	File string
	// Named is whether a flag or a variable named File.
	Named bool
	// EnvFile is the .env file that was read, if any.
	EnvFile string
	// Untrusted is the working folder's file, if it was passed over for want of trust.
	Untrusted string
	// Stamp is what [Config.StampNow] was when the files were read.
	Stamp string
	// Warnings say what was ignored or adjusted, and where.
	Warnings []string

	variables map[string]string // the file's "defaults"
	dotenv    map[string]string // EnvFile's values
	sources   map[string]string // by key: where its value came from
}

// Load reads the settings. The file is the first of: named, $SEXTANT_CONFIG,
// $TOOL_COMPASS_CONFIG, $TOOL_GUARDIAN_CONFIG, a trusted file in the working
// folder, [UserFile] and tool-guardian's. Only a file that somebody named has to exist.
func Load(named string) (*Config, error) {
	c := &Config{sources: map[string]string{}}
	for _, k := range c.keys() {
		if k.fallback != "" {
			if err := k.setText(k.fallback); err != nil {
				return nil, fmt.Errorf("the default of %s %w", k.name, err)
			}
		}
	}
	file, err := c.find(cmp.Or(named, os.Getenv("SEXTANT_CONFIG"), os.Getenv("TOOL_COMPASS_CONFIG"), os.Getenv("TOOL_GUARDIAN_CONFIG")))
	if err != nil {
		return nil, err
	}
	if err := c.findEnvFile(); err != nil {
		return nil, err
	}
	c.Stamp = c.StampNow()
	if file != nil {
		if err := c.readFile(file); err != nil {
			return nil, err
		}
	}
	if err := c.readEnvironment(); err != nil {
		return nil, err
	}
	c.DataDir = cmp.Or(c.DataDir, filepath.Join(xdg.DataHome, "sextant"))
	c.chooseProvider()
	if err := c.finishGateway(file); err != nil {
		return nil, err
	}
	return c, nil
}

// UserFile returns where the user's own settings are looked for.
func UserFile() string { return filepath.Join(xdg.ConfigHome, "sextant", "config.json") }

// OwnFile returns the file that holds the user's own settings wherever they
// work: the one in use, unless that is the working folder's.
func (c *Config) OwnFile() string {
	if c.File != "" && (c.Named || c.File != localFile()) {
		return c.File
	}
	return UserFile()
}

func (c *Config) find(named string) (*jsonc.File, error) {
	if c.Named = named != ""; c.Named {
		file, err := c.open(named)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the config file %s does not exist; correct the name given to --config or SEXTANT_CONFIG", named)
		}
		return file, err
	}
	if local := localFile(); local != "" {
		// The text that is checked is the text that is used.
		if file, err := c.open(local); err == nil && trusted(c.File, file) {
			return file, nil
		} else if err != nil && everTrusted(local) {
			return nil, err
		}
		// An editor's own file is in many a repository, and is not ours to ask about.
		if c.Untrusted = local; !strings.HasSuffix(local, "mcp.json") || everTrusted(local) {
			c.warn("%s is not used, because it is new or has changed (or its .env has); read it, then run `sextant config trust`", local)
		}
	}
	file, err := c.open(UserFile())
	if home, homeErr := os.UserHomeDir(); errors.Is(err, fs.ErrNotExist) && homeErr == nil {
		file, err = c.open(filepath.Join(home, ".tool-guardian", "mcp.json"))
	}
	if errors.Is(err, fs.ErrNotExist) {
		c.File = ""
		return nil, nil
	}
	return file, err
}

func (c *Config) open(path string) (*jsonc.File, error) {
	var err error
	if c.File, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	return jsonc.Read(path)
}

func (c *Config) readFile(file *jsonc.File) error {
	if err := c.readVariables(file); err != nil {
		return err
	}
	members, err := file.Members()
	if err != nil {
		return err
	}
	keys := c.keys()
	for _, m := range members {
		where := fmt.Sprintf("%s:%d", c.File, m.Line)
		i := slices.IndexFunc(keys, func(k key) bool { return k.name == m.Name })
		switch {
		case isAnnotation(m.Name) || m.Name == "defaults" || slices.Contains(gatewaySections, m.Name):
		case i < 0:
			c.warn("%s: unknown key %q is ignored%s", where, m.Name, suggestion(m.Name, keys))
		case string(m.Value) != "null":
			if earlier := c.sources[m.Name]; earlier != "" {
				c.warn("%s: %s replaces the one at %s", where, m.Name, earlier)
			}
			if err := c.setFromFile(keys[i], m.Value, where); err != nil {
				return fmt.Errorf("%s: %s %w", where, m.Name, err)
			}
		}
	}
	return c.readGuardian(file)
}

// isAnnotation recognises "$schema", and the keys that stand in for comments in strict JSON.
func isAnnotation(name string) bool {
	return name == "" || name[0] == '$' || name[0] == '_' || name[0] == '/'
}

func (c *Config) setFromFile(k key, value json.RawMessage, where string) error {
	value, err := c.expandJSON(value)
	if err != nil {
		return err
	}
	return c.settle(k, k.setJSON(value), where, filepath.Dir(c.File))
}

func (c *Config) readEnvironment() error {
	for _, k := range c.keys() {
		for _, variable := range k.variables {
			value := c.getenv(variable)
			if value == "" || foreign(variable, value) {
				continue
			}
			if err := c.settle(k, k.setText(value), "$"+variable, "."); err != nil {
				return fmt.Errorf("$%s %w", variable, err)
			}
			break
		}
	}
	return nil
}

func (c *Config) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
