// Package skills finds SKILL.md files: instructions that a model reads only
// when a task calls for them.
package skills

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sextant/sextant/internal/text/frontmatter"
)

// maxBytes is far above any skill, which is meant to be read whole.
const maxBytes = 4 << 20

// Skill is one SKILL.md.
type Skill struct {
	Name, Description string
	Path              string
	Text              string
}

// Find returns, by name, the skills in some folders and up to two folders down.
// Of two with one name, the first is kept. What could not be read is in the
// error, and does not stop the rest.
func Find(folders []string) ([]Skill, error) {
	var f finder
	for _, folder := range folders {
		f.walk(folder, 2)
	}
	slices.SortFunc(f.skills, func(a, b Skill) int { return cmp.Compare(a.Name, b.Name) })
	return f.skills, errors.Join(f.errs...)
}

type finder struct {
	skills []Skill
	errs   []error
}

func (f *finder) walk(folder string, depth int) {
	entries, err := os.ReadDir(folder)
	f.errs = append(f.errs, err)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		info, err := os.Stat(path) // skills are often linked in
		switch {
		case err != nil:
		case info.IsDir() && depth > 0 && entry.Name() != ".git" && entry.Name() != "node_modules":
			f.walk(path, depth-1)
		case !info.Mode().IsRegular() || !strings.EqualFold(entry.Name(), "SKILL.md"):
		case info.Size() > maxBytes:
			f.errs = append(f.errs, fmt.Errorf("%s is over %d MB, the limit for a skill", path, maxBytes>>20))
		default:
			f.errs = append(f.errs, f.read(path))
		}
	}
}

func (f *finder) read(path string) error {
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return err
	}
	name, description := frontMatter(string(data))
	s := Skill{cmp.Or(name, filepath.Base(filepath.Dir(path))), description, path, string(data)}
	if i := slices.IndexFunc(f.skills, func(other Skill) bool { return strings.EqualFold(other.Name, s.Name) }); i < 0 {
		f.skills = append(f.skills, s)
	} else if f.skills[i].Text != s.Text {
		return fmt.Errorf("%s is hidden by %s, which has the same name", path, f.skills[i].Path)
	}
	return nil
}

var firstLine = regexp.MustCompile(`(?m)^[^#\s].*`)

// frontMatter returns a skill's name and description. The first line of its text stands in for the latter.
func frontMatter(text string) (name, description string) {
	front, text := frontmatter.Split(strings.ReplaceAll(text, "\r\n", "\n"))
	values := map[string]string{}
	for field := range frontmatter.Fields(front) {
		values[strings.ToLower(field.Key)] = field.Text()
	}
	return values["name"], cmp.Or(values["description"], firstLine.FindString(text))
}
