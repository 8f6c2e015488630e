package main

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// printf prints a line of a command's result.
func (a *app) printf(format string, args ...any) { printLine(a.stdout, format, args) }

// notef prints a line that is no part of the result.
func (a *app) notef(format string, args ...any) { printLine(a.stderr, format, args) }

// printLine blanks control characters, since names from files must not steer the terminal.
func printLine(w io.Writer, format string, args []any) {
	fmt.Fprintln(w, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...)))
}

// printJSON prints the same bytes as the REST routes send, and a newline.
func (a *app) printJSON(body any) error { return json.NewEncoder(a.stdout).Encode(body) }

// count returns "1 entity" or "4,575 entities".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return humanize.Comma(int64(n)) + " " + many
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes a word for a command line that the user may paste.
func shellWord(word string) string {
	switch {
	case plainWord.MatchString(word):
		return word
	case runtime.GOOS == "windows":
		return `"` + word + `"`
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// suggest spells a command that works on the same data folder and config as this one.
func (a *app) suggest(command string) string {
	if a.remote != nil && a.server != "" {
		command += " --server " + shellWord(a.remote.String())
	}
	if a.dataDir != "" {
		command += " --data " + shellWord(a.dataDir)
	}
	if a.database != "" {
		command += " --database URL" // which may hold a password
	}
	if a.namespace != "" {
		command += " --namespace " + a.namespace
	}
	if a.configFile != "" {
		command += " --config " + shellWord(a.configFile)
	}
	return "sextant " + command
}
