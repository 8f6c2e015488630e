package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/editor"
	"github.com/sextant/sextant/internal/text/redact"
)

func examineEditors() []finding {
	var found []finding
	for _, e := range editor.All {
		user, err := e.UserFile()
		if err == nil {
			found = append(found, examineEditor(e, user, "")...)
		}
		if project, ok := e.ProjectFile(projectRoot()); ok && project != user {
			found = append(found, examineEditor(e, project, " --project")...)
		}
	}
	if len(found) == 0 {
		return []finding{{"editor", warning, "no editor has an entry for Sextant",
			"Add one with: sextant connect " + strings.Join(editor.Names(), "|") + " --write"}}
	}
	return found
}

func examineEditor(e editor.Editor, path, flags string) (found []finding) {
	var servers []editor.Server
	file, err := e.Open(path)
	if err == nil {
		servers, err = file.Servers()
	}
	if err != nil {
		return []finding{{"editor", warning, fmt.Sprintf("%s: %v", e.Title, err), ""}}
	}
	for _, s := range servers {
		if !strings.HasPrefix(s.Name, entryName) && strings.TrimSuffix(filepath.Base(s.Command), ".exe") != "sextant" {
			continue
		}
		f := finding{"editor", healthy, fmt.Sprintf("%s has %q in %s", e.Title, s.Name, path), ""}
		if err := checkEntry(s); err != nil {
			f.Status, f.Message = broken, fmt.Sprintf("%s, but %v", f.Message, err)
			f.Fix = "Write it again with: sextant connect " + e.Name + flags + " --write"
		} else if s.URL != "" {
			f.Message += "; it needs a server running at " + redact.Setting(s.URL)
		}
		found = append(found, f)
	}
	return found
}

// checkEntry looks at what an entry would start, without starting it.
func checkEntry(s editor.Server) error {
	if s.Err != nil || s.URL != "" || strings.Contains(s.Command, "${") {
		return s.Err
	}
	if _, err := exec.LookPath(s.Command); err != nil {
		return fmt.Errorf("there is no program %q", s.Command)
	}
	if !slices.Contains(s.Args, "stdio") && strings.HasPrefix(filepath.Base(s.Command), "sextant") {
		return errors.New(`its arguments lack "stdio"`)
	}
	if i := slices.Index(s.Args, "--config") + 1; i > 0 && i < len(s.Args) && filepath.IsAbs(s.Args[i]) {
		if _, err := os.Stat(s.Args[i]); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("its config %s is gone", s.Args[i])
		}
	}
	return nil
}
