package redact

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const (
	tick = "`"
	// spokenName is a secret's name as people also write it.
	spokenName = `(?:` + secretName + `|token|` + keyKinds + ` key)`
)

var (
	// labelled has a label with its marks of emphasis, a value, and the start of any word after that.
	labelled = lazyregexp.New(`(?i)(` + spokenName + `(?:["'*_` + tick + `]*[ \t]*(?::=|=>|[=:])(?:\*\*|__)?[ \t]*|[ \t]+is[ \t]+))` +
		`("[^"\n]+"|'[^'\n]+'|` + tick + `[^` + tick + `\n]+` + tick + `|[^\s&;,"'|}` + tick + `]+)([ \t]+\pL)?`)
	placeholder = lazyregexp.New(`(?i)^(?:[$<{%\[(=]|\.\.|[x*•-]+$|your|my[_-]|example|changeme|(?:true|false|yes|no|null|none|nil|str|string|required|optional)\W*$|[\w.]+[(\[])|` + Mark)
	labelCell   = lazyregexp.New(`(?i)^[\s*_` + tick + `]*[\w -]*?` + spokenName + `[\s*_:` + tick + `]*$`)
	ruleRow     = lazyregexp.New(`^[\s|:]*-[\s|:-]*$`)
	typeName    = lazyregexp.New(`(?i)^(?:u?int|float|varchar|char|bytes|sha|base)\d*$`)
)

// Text takes secrets out of what a person wrote, and leaves its sentences and
// its placeholders, such as $TOKEN, as they are.
func Text(s string) string {
	if s = unmistakable(s); !labels.in(s) {
		return s
	}
	if strings.Contains(s, "|") {
		s = inTables(s)
	}
	return eachLine(inSettings(s), func(line string) string {
		if strings.Contains(line, "'") {
			line = apply(line, inCondition)
		}
		if statements.in(line) {
			line = apply(line, inSQL...)
		}
		return labelledInLine(line)
	})
}

func isPlaceholder(value string) bool {
	return placeholder.MatchString(strings.Trim(value, `"'*`+tick)) || strings.Trim(value, "*") == ""
}

// assigning has the ways to join a label to its value with neither a colon nor an equals sign.
var assigning = newWords(" is ", " is\t", "\tis ", "\tis\t")

func labelledInLine(line string) string {
	if !strings.ContainsAny(line, ":=") && !assigning.in(line) {
		return line
	}
	return labelled.ReplaceAllStringFunc(line, func(match string) string {
		m := labelled.FindStringSubmatch(match)
		label, value, after := m[1], m[2], m[3]
		spoken := strings.HasSuffix(strings.TrimSpace(strings.ToLower(label)), " is")
		isSentence := (spoken || after != "" && strings.Contains(label, ":")) && !strings.ContainsAny(value, `0123456789"'`+tick)
		isKeyword := strings.HasPrefix(strings.ToLower(label), "token:") && !looksMadeUp(value) // a parser's "Unexpected token: FROM"
		if isPlaceholder(value) || isKeyword && len(value) < 12 || isSentence || spoken && !looksMadeUp(value) {
			return match
		}
		return label + Mark + after
	})
}

// looksMadeUp reports whether a value is one word that no dictionary has.
func looksMadeUp(value string) bool {
	value = strings.Trim(value, " \t\r\n\"'*."+tick)
	mixed := len(value) > 1 && strings.ContainsFunc(value[1:], unicode.IsUpper) && strings.ContainsFunc(value, unicode.IsLower)
	return len(value) >= 6 && !strings.Contains(value, " ") && !isPlaceholder(value) && !typeName.MatchString(value) &&
		(mixed || strings.ContainsAny(value, "0123456789!@#^&") && strings.ContainsFunc(value, unicode.IsLetter))
}

// inTables takes out the cells of Markdown tables that stand under a secret's label, or after one.
func inTables(s string) string {
	lines := strings.SplitAfter(s, "\n")
	var secretColumns []int
	for i, line := range lines {
		if !strings.Contains(line, "|") {
			secretColumns = nil
			continue
		}
		cells := strings.Split(line, "|")
		isHeader := i+1 < len(lines) && ruleRow.MatchString(lines[i+1])
		for n := len(cells) - 1; n >= 0; n-- {
			afterLabel := n > 0 && labels.in(cells[n-1]) && labelCell.MatchString(cells[n-1])
			switch {
			case isHeader && labels.in(cells[n]) && labelCell.MatchString(cells[n]):
				secretColumns = append(secretColumns, n)
			case (afterLabel || slices.Contains(secretColumns, n)) && looksMadeUp(cells[n]):
				cells[n] = strings.Replace(cells[n], strings.TrimSpace(cells[n]), Mark, 1)
			}
		}
		lines[i] = strings.Join(cells, "|")
	}
	return strings.Join(lines, "")
}
