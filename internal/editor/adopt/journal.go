package adopt

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sextant/sextant/internal/text/jsonc"
)

// An import's folder holds a copy of each file and, until it is undone, its journal.
const (
	importsDir  = "imports"
	journalName = "journal.json"
)

// ErrNothingToUndo says that every import has been undone, or that there was none.
var ErrNothingToUndo = errors.New("there is no import to undo")

type journal struct {
	Files []touched `json:"files"` // in the order of writing
	Edits []edit    `json:"edits"`
}

type touched struct {
	Path   string `json:"path"`
	Copy   string `json:"copy,omitempty"` // empty if the import made the file
	Digest string `json:"digest"`         // of what the import wrote
}

func digest(text []byte) string { return fmt.Sprintf("%x", sha256.Sum256(text)) }

// Apply makes the plan's edits to the files as they are now, and returns the
// folder of their earlier copies. If it fails halfway, [Undo] puts them back.
func (p *Plan) Apply() (backup string, err error) {
	j, copies := journal{Edits: p.allEdits()}, map[string][]byte{}
	for _, e := range j.Edits {
		if slices.ContainsFunc(j.Files, func(t touched) bool { return t.Path == e.File }) {
			continue
		}
		before, after, err := edited(e.File, j.Edits)
		if err != nil {
			return "", err
		}
		t := touched{Path: e.File, Digest: digest(after)}
		if before != nil {
			t.Copy = fmt.Sprintf("%d-%s", len(j.Files)+1, filepath.Base(e.File))
			copies[t.Copy] = before
		}
		j.Files = append(j.Files, t)
	}
	backup = filepath.Join(p.options.Dir, importsDir, time.Now().UTC().Format("20060102-150405.000000"))
	if err := os.MkdirAll(backup, 0o700); err != nil {
		return "", err
	}
	for name, text := range copies {
		err = errors.Join(err, jsonc.Write(filepath.Join(backup, name), text))
	}
	if err == nil {
		err = jsonc.Write(filepath.Join(backup, journalName), encode(j))
	}
	if err != nil {
		return "", fmt.Errorf("nothing was changed, because the files could not be backed up: %w", err)
	}
	for _, t := range j.Files {
		if err := change(t.Path, j.Edits); err != nil {
			return backup, fmt.Errorf("%w; no server is lost, and --undo takes back what was done", err)
		}
	}
	return backup, nil
}

// Restored is what undoing does to one file.
type Restored struct {
	File string `json:"file"`
	// Edited says that it has changed since the import, so that only the import's own edits are taken back.
	Edited bool `json:"edited"`
	// Kept names the entries that are left as they are, and says why.
	Kept []string `json:"kept,omitempty"`
	// Config says that it is one of Sextant's.
	Config bool `json:"config,omitempty"`

	text []byte // nil removes it
}

// Undoing is how the latest import would be taken back.
type Undoing struct {
	Files []Restored `json:"files"`

	dir string
}

// Undo works out how to take back the latest import under Sextant's folder for settings. It only reads.
func Undo(dir string) (*Undoing, error) {
	imports, _ := os.ReadDir(filepath.Join(dir, importsDir)) // none is none
	for _, d := range slices.Backward(imports) {
		u := &Undoing{dir: filepath.Join(dir, importsDir, d.Name())}
		text, err := os.ReadFile(filepath.Join(u.dir, journalName))
		if err != nil {
			continue
		}
		var j journal
		if json.Unmarshal(text, &j) != nil {
			return nil, fmt.Errorf("the record of the import is damaged; its copies of your files are in %s", u.dir)
		}
		return u, u.plan(j)
	}
	return nil, ErrNothingToUndo
}

func (u *Undoing) plan(j journal) error {
	// A config that has gained or changed a backend since still needs its entries in the editors.
	var needed []string
	for _, t := range j.Files {
		now, file, err := read(t.Path)
		if err != nil {
			return err
		}
		mine := slices.DeleteFunc(slices.Clone(j.Edits), func(e edit) bool { return e.File != t.Path })
		r := Restored{File: t.Path, Edited: digest(now) != t.Digest, Config: mine[0].Config}
		stillNeeded := func(e edit) bool {
			return e.Ours && e.Before == nil && slices.ContainsFunc(needed, func(config string) bool { return bytes.Contains(e.After, encode(config)) })
		}
		switch {
		case r.Edited || slices.ContainsFunc(mine, stillNeeded):
			if err := r.revert(file, mine, stillNeeded); err != nil {
				return err
			}
			if r.Config && hasBackends(file) {
				needed = append(needed, t.Path)
			}
		case t.Copy != "":
			if r.text, err = os.ReadFile(filepath.Join(u.dir, t.Copy)); err != nil {
				return err
			}
		}
		u.Files = append(u.Files, r)
	}
	// An entry that stays may name a config that the import made.
	if slices.ContainsFunc(u.Files, func(r Restored) bool { return r.Edited }) {
		for i, r := range u.Files {
			if r.text == nil {
				u.Files[i].text = []byte("{}\n")
			}
		}
	}
	slices.Reverse(u.Files) // the editors get their servers back before the config loses them
	return nil
}

func (r *Restored) revert(file *jsonc.File, edits []edit, stillNeeded func(edit) bool) error {
	for _, e := range edits {
		if stillNeeded(e) {
			r.Kept = append(r.Kept, e.name()+", since its config still has backends")
		} else if ok, err := e.reversed().apply(file); err != nil {
			return err
		} else if !ok {
			r.Kept = append(r.Kept, e.name()+", which has been edited")
		}
	}
	r.text = file.Bytes()
	return nil
}

func hasBackends(file *jsonc.File) bool {
	return slices.ContainsFunc(sections, func(section string) bool {
		members, _ := file.Members(section) // in any other shape it has none
		return len(members) > 0
	})
}

// Apply takes the import back. The copies stay.
func (u *Undoing) Apply() (err error) {
	for _, r := range u.Files {
		if r.text == nil {
			err = os.Remove(r.File)
		} else {
			err = jsonc.Write(r.File, r.text)
		}
		if err != nil {
			return err
		}
	}
	return os.Remove(filepath.Join(u.dir, journalName))
}
