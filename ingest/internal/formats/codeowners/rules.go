package codeowners

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	sectionLine = regexp.MustCompile(`^\^?\[([^\]]+)\](?:\[\s*\d*\s*\])?(\s.*)?$`)
	ruleLine    = regexp.MustCompile(`^((?:\\.|\S)+)(.*)`)
	ownerWord   = regexp.MustCompile(`^(@[\w.-]+(/[\w.-]+)*|[^@\s]+@[^@\s]+)$`)
)

type rule struct {
	patterns []string // in doublestar's syntax; any may match
	literal  string   // text that every matching path has
	owners   []string
	excludes bool
}

// section is a list of rules of which the last that matches wins. GitHub has
// one; in GitLab each adds its owners.
type section struct {
	name  string
	rules []rule
}

// parse reads the rules. As on GitHub and GitLab, one that is wrong is left out.
func parse(text string, gitLab bool, warnf func(string, ...any)) []*section {
	lines := strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\n")
	gitLab = gitLab || slices.ContainsFunc(lines, func(line string) bool { return sectionLine.MatchString(strings.TrimSpace(line)) })
	current := &section{}
	sections, byName := []*section{current}, map[string]*section{}
	var defaults []string
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if m := sectionLine.FindStringSubmatch(line); m != nil {
			name := strings.ToLower(strings.TrimSpace(m[1]))
			if current = byName[name]; current == nil {
				current = &section{name: m[1]}
				byName[name], sections = current, append(sections, current)
			}
			defaults, _ = ownersIn(m[2], gitLab)
			continue
		}
		m := ruleLine.FindStringSubmatch(line)
		pattern, excludes := strings.CutPrefix(m[1], "!")
		r := rule{patterns: translate(pattern, gitLab), literal: longestLiteral(pattern), excludes: excludes}
		var wrong string
		if r.owners, wrong = ownersIn(m[2], gitLab); strings.TrimSpace(m[2]) == "" {
			r.owners = defaults
		}
		switch {
		case excludes && !gitLab:
			warnf("line %d: GitHub does not know \"!\", so the rule is left out; a pattern with no owners clears them", i+1)
		case !doublestar.ValidatePattern(r.patterns[0]) || strings.Count(pattern, "*") > maxWildcards:
			warnf("line %d: %.80q is not a pattern with at most %d wildcards, so the rule is left out", i+1, pattern, maxWildcards)
		case wrong != "" && !gitLab:
			warnf("line %d: %.80q is not an @user, @organisation/team or address, so the rule is left out", i+1, wrong)
		default:
			current.rules = append(current.rules, r)
		}
	}
	return sections
}

// ownersIn returns the owners in the rest of a line, and a word that is none.
// GitLab has no comments there, and passes over such words and over @@roles.
func ownersIn(text string, gitLab bool) (owners []string, wrong string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		switch {
		case word[0] == '#' && !gitLab:
			return owners, wrong
		case ownerWord.MatchString(word):
			owners = append(owners, word)
		case !strings.HasPrefix(word, "@@"):
			wrong = word
		}
	}
	return owners, wrong
}

var (
	noRanges = strings.NewReplacer("[", `\[`, "]", `\]`, `\[`, `\[`, `\]`, `\]`)
	noBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)
)

// translate returns the patterns for the files that a rule covers. GitHub, like
// git, ties a pattern to the root if a slash is inside it; GitLab only if one leads it.
func translate(pattern string, gitLab bool) []string {
	if pattern = noBraces.Replace(pattern); !gitLab {
		pattern = noRanges.Replace(pattern)
	}
	pattern, rooted := strings.CutPrefix(pattern, "/")
	pattern, isFolder := strings.CutSuffix(pattern, "/")
	switch {
	case pattern == "":
		return []string{"**"}
	case !rooted && (gitLab || !strings.Contains(pattern, "/")):
		pattern = "**/" + pattern
	}
	switch {
	case isFolder:
		return []string{pattern + "/**/*"}
	case strings.HasSuffix(pattern, "/*"), gitLab: // which does not reach into folders
		return []string{pattern}
	default:
		return []string{pattern, pattern + "/**/*"}
	}
}

func longestLiteral(pattern string) (longest string) {
	if strings.ContainsAny(pattern, `[\`) {
		return ""
	}
	for part := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return strings.ContainsRune("*?/", r) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

// match returns the rule that decides a file's owners in this section.
func (s *section) match(file string) (winner rule) {
	for _, r := range s.rules {
		if !strings.Contains(file, r.literal) || !slices.ContainsFunc(r.patterns, func(p string) bool { return doublestar.MatchUnvalidated(p, file) }) {
			continue
		}
		if r.excludes { // which no later rule of the section undoes
			return rule{}
		}
		winner = r
	}
	return winner
}
