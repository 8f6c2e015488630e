package editor

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// File is an editor's file, in memory until it is saved.
type File struct {
	Path string

	editor Editor
	text   *jsonc.File
	saved  []byte
}

// Open reads one of the editor's files. One that does not exist has no servers.
func (e Editor) Open(path string) (*File, error) {
	text, err := jsonc.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = jsonc.Parse(path, nil)
	}
	if err != nil {
		return nil, err
	}
	return &File{Path: path, editor: e, text: text, saved: text.Bytes()}, nil
}

// Servers returns the file's entries, in order.
func (f *File) Servers() ([]Server, error) {
	members, err := f.text.Members(f.editor.section)
	servers := make([]Server, len(members))
	for i, m := range members {
		s, err := parseServer(m)
		if err != nil {
			s.Err = fmt.Errorf("%s:%d: the entry %q is not a server: %w", f.Path, m.Line, m.Name, err)
		}
		servers[i] = s
	}
	return servers, err
}

// Set adds a server, or points the entry of that name at it. What the user
// added to that entry (variables, approvals, comments) stays.
func (f *File) Set(s Server) error {
	var errs []error
	set := func(value any, path ...string) {
		errs = append(errs, f.text.Set(value, append([]string{f.editor.section, s.Name}, path...)...))
	}
	transport, stale := "stdio", []string{"url", "serverUrl", "headers"}
	if s.URL != "" {
		transport, stale = "http", []string{"command", "args", "env", "url", "serverUrl"}
		stale = slices.DeleteFunc(stale, func(key string) bool { return key == f.editor.urlKey })
	}
	if f.editor.typed {
		set(transport, "type")
	} else {
		stale = append(stale, "type")
	}
	if s.URL != "" {
		set(s.URL, f.editor.urlKey)
	} else {
		set(s.Command, "command")
		set(s.Args, "args")
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		set(s.Env[name], "env", name)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		set(s.Headers[name], "headers", name)
	}
	for _, key := range stale {
		errs = append(errs, f.text.Remove(f.editor.section, s.Name, key))
	}
	// They share one cause: the section or the entry is not an object.
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}

// Remove deletes the entry of that name, if there is one.
func (f *File) Remove(name string) error { return f.text.Remove(f.editor.section, name) }

// Save writes the file if it has changed, and reports whether it had.
func (f *File) Save() (bool, error) {
	text := f.text.Bytes()
	if bytes.Equal(text, f.saved) {
		return false, nil
	}
	if err := jsonc.Write(f.Path, text); err != nil {
		return false, err
	}
	f.saved = text
	return true, nil
}
