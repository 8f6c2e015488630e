// Package secret takes the secrets of a backend's config out of text that the
// backend, or a library, may have put them in.
//
// Nothing marks a value as secret, so there are two grades. What is surely one
// (by its name, its place in a URL or its look) is taken out of everything. What
// merely could be is taken out of error messages, where a gap does no harm, but
// not out of a tool's schema, where it would.
//
// It works out which values are secret, and package redact removes them.
package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sextant/sextant/internal/text/redact"
	"github.com/sextant/sextant/internal/workspace/config"
)

var (
	secretName = regexp.MustCompile(`(?i)token|secret|passw|passphrase|credential|cookie|bearer|authorization|(key|pass|[_-]pwd|auth|(^|[_-])(pat|sig))s?$`)
	plainWord  = regexp.MustCompile(`^([A-Za-z_]{1,15}|[0-9.]{1,7})$`)
	tokenLike  = regexp.MustCompile(`^[\w+=.~-]{16,}$`)
	mixedRun   = regexp.MustCompile(`[A-Za-z0-9]{12,}`)
	assignment = regexp.MustCompile(`([\w-]+)"?\s*[=:]\s*"?([^\s;&",]+)`)
	withValue  = regexp.MustCompile(`(?s)^([\w-]+)=(.+)$`)
	userFlag   = regexp.MustCompile(`(?i)^-u$|(user|login)$`)
	connection = regexp.MustCompile(`(?i)(?:^|;) *(?:pwd|password) *= *([^;]+)`) // as ODBC and .NET write it
	scheme     = regexp.MustCompile(`(?i)\b(?:bearer|basic|token) +([^\s"',]+)`)
	login      = regexp.MustCompile(`(://[^\s/:@"]*:)([^\s/"]+)@`)
	jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// Set is one backend's secrets. It is safe for concurrent use.
type Set struct {
	mu          sync.Mutex
	sure, maybe []string // longest first; maybe includes sure
}

// Of finds the secrets in a backend's entry, and in the environment that it inherits.
func Of(b *config.Backend) *Set {
	s := &Set{}
	for _, values := range []map[string]string{b.Env, b.Headers, b.Substituted} {
		for name, value := range values {
			s.named(name, value)
			if !plainWord.MatchString(value) && !filepath.IsAbs(value) && !strings.Contains(value, "://") && len(value) >= 6 {
				s.add(value, false)
			}
		}
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); secretName.MatchString(name) && !plainWord.MatchString(value) || strings.Contains(value, "://") {
			s.named(name, value)
		}
	}
	flag := ""
	for _, arg := range b.Args {
		s.argument(flag, arg)
		if flag = ""; strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") {
			flag = arg
		} else if m := withValue.FindStringSubmatch(arg); m != nil {
			s.argument(m[1], m[2])
		}
	}
	s.named("", b.Command) // some put the whole command line there
	s.named("", b.URL)
	s.named("secret", b.OAuth.ClientSecret)
	return s
}

// argument looks for secrets in a flag's value, which may be user:password.
func (s *Set) argument(flag, value string) {
	s.named(flag, value)
	if _, password, ok := strings.Cut(value, ":"); ok && userFlag.MatchString(flag) && strings.Trim(password, "0123456789") != "" {
		s.add(password, true)
	}
}

// named looks for secrets in a value, and in its parts.
func (s *Set) named(name, value string) {
	if filepath.IsAbs(value) && exists(value) {
		return
	}
	if secretName.MatchString(name) || random(value) {
		s.add(value, true)
		for line := range strings.Lines(value) { // a PEM key
			if line = strings.TrimSpace(line); len(line) >= 16 {
				s.add(line, true)
			}
		}
	}
	for _, m := range scheme.FindAllStringSubmatch(value, -1) {
		s.add(m[1], true)
	}
	for _, m := range assignment.FindAllStringSubmatch(value, -1) {
		if secretName.MatchString(m[1]) && !strings.EqualFold(m[2], "bearer") || random(m[2]) {
			s.add(m[2], true)
		}
	}
	for _, m := range connection.FindAllStringSubmatch(value, -1) {
		s.add(m[1], true)
	}
	for _, m := range login.FindAllStringSubmatch(value, -1) {
		s.add(m[2], true)
	}
	if u, err := url.Parse(value); err == nil && u.Host != "" {
		s.inURL(u)
	}
}

func (s *Set) inURL(u *url.URL) {
	password, _ := u.User.Password()
	s.add(password, true)
	for _, part := range append(strings.Split(u.Path, "/"), u.User.Username()) {
		if random(part) {
			s.add(part, true)
		}
	}
	for name, values := range u.Query() {
		for _, value := range values {
			if sure := secretName.MatchString(name) || random(value); sure || !plainWord.MatchString(value) {
				s.add(value, sure)
			}
		}
	}
}

// random reports whether a value looks generated rather than written.
func random(value string) bool {
	return tokenLike.MatchString(value) && slices.ContainsFunc(mixedRun.FindAllString(value, -1), func(run string) bool {
		return strings.ContainsAny(run, "0123456789") && strings.Trim(run, "0123456789") != ""
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Add notes a secret that came later, such as an access token.
func (s *Set) Add(secret string) { s.add(secret, true) }

func (s *Set) add(value string, sure bool) {
	if len(value) < 4 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	quoted, _ := json.Marshal(value)
	for _, form := range []string{value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1 : len(quoted)-1])} {
		s.maybe = insert(s.maybe, form)
		// The password "postgres" is also a word that descriptions need.
		if sure && !plainWord.MatchString(value) {
			s.sure = insert(s.sure, form)
		}
	}
}

func insert(list []string, value string) []string {
	i, found := slices.BinarySearchFunc(list, value, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	if found {
		return list
	}
	return slices.Insert(slices.Clip(list), i, value) // a copy, since readers hold the old one
}

// Message redacts an error or a line for a log.
func (s *Set) Message(text string) string {
	s.mu.Lock()
	secrets := s.maybe
	s.mu.Unlock()
	return login.ReplaceAllString(redact.Known(text, secrets...), "${1}"+redact.Mark+"@")
}

// Text redacts a description.
func (s *Set) Text(text string) string {
	s.mu.Lock()
	sure, maybe := s.sure, s.maybe
	s.mu.Unlock()
	if text = redact.Known(text, sure...); strings.Contains(text, "@") {
		for _, secret := range maybe {
			text = strings.ReplaceAll(text, ":"+secret+"@", ":"+redact.Mark+"@")
		}
	}
	return text
}

// JSON applies [Set.Text] to the strings of a value. All else keeps its bytes.
func (s *Set) JSON(value []byte) []byte {
	if text := string(value); !bytes.ContainsRune(value, '\\') && s.Text(text) == text {
		return value
	}
	return jsonString.ReplaceAllFunc(value, func(quoted []byte) []byte {
		var text string
		if json.Unmarshal(quoted, &text) == nil {
			if clean := s.Text(text); clean != text {
				quoted, _ = json.Marshal(clean)
			}
		}
		return quoted
	})
}
