package config

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/joho/godotenv"
)

const (
	// envParents is how many folders above the config file's are searched for a .env.
	envParents = 5
	maxEnvFile = 1 << 20
)

// findEnvFile reads the .env that $TOOL_GUARDIAN_ENV or $SEXTANT_ENV_FILE names,
// or else the nearest to the config file. Without a config file none is looked
// for: the working folder's may be a stranger's.
func (c *Config) findEnvFile() (err error) {
	if named := cmp.Or(os.Getenv("SEXTANT_ENV_FILE"), os.Getenv("TOOL_GUARDIAN_ENV")); named != "" {
		if c.EnvFile, err = absolute(named, "."); err == nil {
			c.dotenv, err = readEnvFile(c.EnvFile)
		}
		return err
	}
	if c.File == "" {
		return nil
	}
	if c.EnvFile = nearestEnvFile(c.File); c.EnvFile != "" {
		if c.dotenv, err = readEnvFile(c.EnvFile); err != nil {
			c.warn("%v; it is ignored", err)
		}
	}
	return nil
}

func nearestEnvFile(configFile string) string {
	dir := configFile
	for range envParents + 1 {
		dir = filepath.Dir(dir)
		path := filepath.Join(dir, ".env")
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // a folder of that name is a virtual environment
			return path
		}
	}
	return ""
}

func readEnvFile(path string) (map[string]string, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading variables: %w", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxEnvFile+1))
	if err != nil {
		return nil, fmt.Errorf("reading variables: %w", err)
	}
	if expandedSize(data) > maxEnvFile {
		return nil, fmt.Errorf("%s comes to more than %d MB with its variables filled in, which is the limit", path, maxEnvFile>>20)
	}
	values, err := godotenv.UnmarshalBytes(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil { // it quotes the rest of the file, secrets and all
		return nil, fmt.Errorf("%s has a line that is not NAME=value, or a quote that is not closed", path)
	}
	return values, nil
}

// envMark is the start of an assignment, or a use of a variable.
var envMark = regexp.MustCompile(`(?m)^\s*(?:export\s+)?([\w.]+)\s*[=:]|\$\{?([A-Z0-9_]+)`)

// expandedSize estimates what the parser, which has no limit, would make of a .env. It stops once past ours.
func expandedSize(data []byte) int {
	total, sizes, name, last := len(data), map[string]int{}, "", 0
	for _, m := range envMark.FindAllSubmatchIndex(data, -1) {
		if total > maxEnvFile {
			break
		}
		if sizes[name], last = sizes[name]+m[0]-last, m[1]; m[2] >= 0 {
			name = string(data[m[2]:m[3]])
		} else {
			size := sizes[string(data[m[4]:m[5]])]
			sizes[name], total = sizes[name]+size, total+size
		}
	}
	return total
}

// lookup returns what ${name} stands for.
func (c *Config) lookup(name string) (string, bool) {
	if value, ok := os.LookupEnv(name); ok {
		return value, true
	}
	for _, values := range []map[string]string{c.dotenv, c.variables} {
		if value, ok := values[name]; ok {
			return value, true
		}
	}
	switch name {
	case "workspaceFolder", "workspaceRoot":
		return c.workspace(), true
	case "workspaceFolderBasename":
		return filepath.Base(c.workspace()), true
	case "userHome":
		home, err := os.UserHomeDir()
		return home, err == nil
	case "pathSeparator":
		return string(filepath.Separator), true
	case "TOOL_COMPASS_BASE_PATH":
		return c.base(), true
	case "TOOL_COMPASS_PYTHON":
		return c.python(), true
	case "OLLAMA_URL":
		return c.OllamaURL, true
	case "COMFYUI_URL":
		return "http://localhost:8188", true
	}
	return "", false
}

// getenv returns a variable that holds a setting. A .env may give only those that
// are plainly meant for a gateway: its PORT and HOST belong to some application.
func (c *Config) getenv(name string) string {
	ours := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	value := os.Getenv(name)
	if value == "" && slices.ContainsFunc([]string{"SEXTANT_", "TOOL_COMPASS_", "TOOL_GUARDIAN_", "TG_"}, ours) {
		value = c.dotenv[name]
	}
	return inOurUnits(name, value)
}

// workspace is the project that an editor's file belongs to, or else the working folder.
func (c *Config) workspace() string {
	dir := filepath.Dir(c.File)
	home, _ := os.UserHomeDir()
	if name := filepath.Base(dir); (name == ".vscode" || name == ".cursor") && filepath.Dir(dir) != home {
		return filepath.Dir(dir)
	}
	if working, err := os.Getwd(); err == nil {
		return working
	}
	return dir
}
