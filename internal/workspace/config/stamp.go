package config

import (
	"fmt"
	"os"
	"strings"
)

// StampNow describes the files that decide what [Load] returns. When it differs
// from [Config.Stamp], loading again may give other settings.
func (c *Config) StampNow() string {
	paths := []string{c.File, c.EnvFile}
	if c.File != "" {
		paths = append(paths, nearestEnvFile(c.File))
	}
	if !c.Named {
		paths = append(paths, UserFile())
		if local := localFile(); local != "" {
			paths = append(paths, local, trustRecord(local))
		}
	}
	var stamp strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintln(&stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}
