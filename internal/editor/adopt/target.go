package adopt

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// sections are the keys under which a config may list backends.
var sections = []string{"backends", "mcpServers", "servers"}

// target is a config of Sextant's, with the backends that it is to gain.
type target struct {
	path     string
	fresh    bool   // there is no such file yet
	section  string // the one that it uses
	backends []named
	// beside is a config whose backends share the graph, so that their names are taken too.
	beside *target
	edits  []edit
}

type named struct {
	name, section string
	entry         json.RawMessage
}

func openTarget(path string) (*target, error) {
	t := &target{path: path, section: sections[0]}
	file, err := jsonc.Read(path)
	if t.fresh = errors.Is(err, fs.ErrNotExist); t.fresh {
		return t, nil
	} else if err != nil {
		return nil, err
	}
	for _, section := range sections {
		members, err := file.Members(section)
		if err != nil {
			return nil, err
		}
		for _, m := range members {
			t.section, t.backends = section, append(t.backends, named{m.Name, section, m.Value})
		}
	}
	return t, nil
}

func (t *target) has(name string) bool {
	return t != nil && slices.ContainsFunc(t.backends, func(b named) bool { return b.name == name })
}

// add returns the backend for an entry, and whether it was there already.
func (t *target) add(name, editor string, raw json.RawMessage) (backend string, shared bool) {
	e, _ := parseEntry(raw) // it has been checked
	for _, b := range t.backends {
		if other, err := parseEntry(b.entry); err == nil && other.identity() == e.identity() {
			return b.name, true
		}
	}
	if t.beside != nil {
		editor = "project"
	}
	backend = unique(backendName(name), editor, func(name string) bool { return t.has(name) || t.beside.has(name) })
	t.put(backend, raw)
	return backend, false
}

func (t *target) put(name string, raw json.RawMessage) {
	t.backends = append(t.backends, named{name, t.section, raw})
	t.edits = append(t.edits, edit{File: t.path, Path: []string{t.section, name}, After: raw, Config: true})
}

// Add writes one backend to a config, which may be new. Its entry must marshal to a JSON object.
func Add(config, name string, entry any) error {
	if backendName(name) != name {
		return fmt.Errorf("the name %q is empty or has a colon, comma or space; try %q", name, backendName(name))
	}
	t, err := openTarget(config)
	if err != nil {
		return err
	}
	if t.has(name) {
		return fmt.Errorf("%s already has a backend %q; remove it first, or choose another name", config, name)
	}
	raw := encode(entry)
	if e, err := parseEntry(raw); err == nil {
		self, _ := os.Executable() // without it, the name still tells
		if p := (&Plan{options: Options{Program: self}}); p.startsSextant(e) {
			return errors.New("that command is Sextant itself, which would start itself without end")
		}
	}
	t.put(name, raw)
	return change(config, t.edits)
}

// Remove deletes backends from a config, all or none.
func Remove(config string, names ...string) error {
	t, err := openTarget(config)
	if err != nil {
		return err
	}
	var all []string
	for _, b := range t.backends {
		if all = append(all, b.name); slices.Contains(names, b.name) {
			t.edits = append(t.edits, edit{File: config, Path: []string{b.section, b.name}, Before: b.entry})
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !t.has(name) }); i >= 0 {
		return fmt.Errorf("%s has no backend %q; it has %q", config, names[i], all)
	}
	return change(config, t.edits)
}
