package git

import (
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxIgnoreFile is the size of the largest file of [Rules].
const MaxIgnoreFile = 2 << 20

// ignoreRule is a line of a .gitignore file.
type ignoreRule struct {
	pattern string // in doublestar's syntax
	folder  string // that of its file, with a closing slash; empty at the top
	// An anchored rule is matched against the path from folder, and any other against the last name.
	anchored, foldersOnly, negated bool
}

// Rules are those that hold in a folder, the outermost file's first. They stand in for
// git where it cannot be asked. go-git's matcher will not do: it takes "!docs/" to bring back every file in docs.
type Rules []ignoreRule

// literalBraces escapes what doublestar takes for alternatives and git for text.
var literalBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

// ReadRules returns the rules of an ignore file that holds for a folder, if it is there. One that is too large is not usable.
func ReadRules(fsys fs.FS, name, dir string) (rules Rules, usable bool) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, true
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), MaxIgnoreFile+1))
	if len(text) > MaxIgnoreFile {
		return nil, false
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		pattern := strings.TrimRight(line, " ")
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		if strings.HasSuffix(pattern, `\`) && pattern != line { // the space is escaped
			pattern += " "
		}
		r := ignoreRule{folder: strings.TrimPrefix(dir+"/", "./")}
		pattern, r.negated = strings.CutPrefix(pattern, "!")
		pattern, r.foldersOnly = strings.CutSuffix(pattern, "/")
		if strings.HasSuffix(pattern, "/**") { // all that is inside, but not the folder itself
			pattern += "/*"
		}
		r.anchored, r.pattern = strings.Contains(pattern, "/"), literalBraces.Replace(strings.TrimPrefix(pattern, "/"))
		if doublestar.ValidatePattern(r.pattern) {
			rules = append(rules, r)
		}
	}
	return rules, true
}

// Match reports whether git ignores a file or folder whose own folder it does
// not. A rule speaks only of what it names: "!docs/" brings back that folder,
// and leaves each file in it to the other rules.
func (rules Rules) Match(name string, isDir bool) bool {
	for _, r := range slices.Backward(rules) {
		subject := path.Base(name)
		if r.anchored {
			subject = name[len(r.folder):]
		}
		if (isDir || !r.foldersOnly) && doublestar.MatchUnvalidated(r.pattern, subject) {
			return !r.negated
		}
	}
	return false
}
