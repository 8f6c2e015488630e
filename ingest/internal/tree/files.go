package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/redact"
)

// MayHold reports whether a file's name allows it to be YAML or JSON. A stream has no name.
func MayHold(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ""}, strings.ToLower(path.Ext(name)))
}

// Locate returns the file that a reference in the file from names. It fails,
// saying why, for anything but a regular file in the imported folder.
func Locate(in *reader.Input, from, reference string) (string, error) {
	if strings.Contains(reference, "://") || strings.HasPrefix(reference, "//") {
		return "", fmt.Errorf("%s is a URL, which is never fetched", redact.URL(reference))
	}
	name := path.Join(path.Dir(from), strings.ReplaceAll(reference, `\`, "/"))
	if path.IsAbs(reference) || !fs.ValidPath(name) {
		return "", fmt.Errorf("%s is outside the imported folder; import a folder that holds both", reference)
	}
	switch info, err := fs.Stat(in.FS, name); {
	case errors.Is(err, fs.ErrNotExist):
		in.Watch(name)
		return name, fmt.Errorf("%s: %w", reference, fs.ErrNotExist)
	case err != nil || !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a file in the imported folder", reference)
	}
	return name, nil
}

// Open returns the first document of another file, or nil if it has none.
func Open(in *reader.Input, name string) (*Node, error) {
	text, err := in.ReadFile(name, MaxBytes)
	if err != nil {
		return nil, err
	}
	docs, err := Parse(text)
	if len(docs) == 0 {
		return nil, reader.In(name, err)
	}
	return docs[0], nil
}
