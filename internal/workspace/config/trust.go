package config

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// localNames are looked for in the working folder, in this order.
var localNames = []string{"sextant.json", "compass_config.json", "mcp.json", ".mcp.json"}

func localFile() string {
	for _, name := range localNames {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			if path, err := filepath.Abs(name); err == nil {
				return path
			}
		}
	}
	return ""
}

// Trust lets [Load] use the working folder's file for as long as its path and
// text stay as they are. It returns the path.
func Trust() (string, error) {
	path := localFile()
	if path == "" {
		return "", fmt.Errorf("this folder has no %s to trust; a file named by --config needs no trust", localNames[0])
	}
	file, err := jsonc.Read(path)
	if err != nil {
		return "", err
	}
	record := trustRecord(path)
	if err := os.MkdirAll(filepath.Dir(record), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(record, []byte(seal(path, file)), 0o600)
}

func trusted(path string, file *jsonc.File) bool {
	recorded, err := os.ReadFile(trustRecord(path))
	return err == nil && string(recorded) == seal(path, file)
}

// seal covers the .env too, since a variable such as NODE_OPTIONS also decides what runs.
func seal(path string, file *jsonc.File) string {
	variables, _ := os.ReadFile(nearestEnvFile(path)) // one that cannot be read is not used
	return digest(file.Bytes()) + digest(variables)
}

func everTrusted(path string) bool {
	_, err := os.Stat(trustRecord(path))
	return err == nil
}

func trustRecord(path string) string {
	if resolved, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		path = filepath.Join(resolved, filepath.Base(path))
	}
	return filepath.Join(filepath.Dir(UserFile()), "trusted", digest([]byte(path)))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
