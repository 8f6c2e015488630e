package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// issued are the shapes of tokens that well-known services hand out.
	issued = regexp.MustCompile(`\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abeprs]-[\w-]{10,}|[sr]k_(?:live|test)_\w{10,}|` +
		`sk-[\w-]*[A-Za-z0-9]{20,}[\w-]*|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]*)`)
	issuedHints = []string{"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox", "k_live_", "k_test_", "sk-", "AKIA", "ASIA", "AIza", "eyJ"}

	login = regexp.MustCompile(`://[^\s/:@'"\\?#\[]*:[^\s/'"\\?,]*@`)

	inURLs = []redaction{
		{regexp.MustCompile(`(https?://)[^\s/@'"]+@`), "$1"},
		{regexp.MustCompile(`(https://hooks\.slack\.com/\w+/)[\w/]+`), "${1}" + Mark},
		{regexp.MustCompile(`(?i)([?&][\w-]*(?:` + secretName + `|key|token|signature|sig|auth)=)[^\s&"'<>)]+`), "${1}" + Mark},
	}
	scheme   = regexp.MustCompile(`\b(Bearer|Basic) [\w.~+/=-]{12,}`)
	labelled = regexp.MustCompile(`(?im)((?:` + secretName + `|token)["']?[ \t]*[=:][ \t]*)("[^"\n]+"|'[^'\n]+'|[^\s&;,"'` + "`" + `]+)([ \t]+\pL)?`)

	secretLabel = regexp.MustCompile(`(?i)(?:integration|routing|service|license|signing|encryption)[_ -]?key$|(?:api|access|secret|private) key$|[/_.-]dsn$`)
)

// Text takes secrets out of what a person wrote, and leaves its sentences and
// its placeholders, such as $TOKEN, as they are.
func Text(s string) string {
	s = withoutIssued(anywhere(s))
	if strings.Contains(s, "://") {
		s = apply(inURLs, s)
	}
	if containsAny(s, []string{"Bearer ", "Basic "}) {
		s = scheme.ReplaceAllStringFunc(s, func(m string) string {
			if word, value, _ := strings.Cut(m, " "); strings.ContainsAny(value, "0123456789=") || word == "Bearer" && len(value) > 15 {
				return word + " " + Mark
			}
			return m // "Basic authentication"
		})
	}
	if !strings.ContainsAny(s, "=:'") {
		return s
	}
	lines := strings.SplitAfter(s, "\n")
	for i, line := range lines {
		if strings.ContainsAny(line, "=:'") && containsAny(strings.ToLower(line), hints) {
			lines[i] = labelled.ReplaceAllStringFunc(apply(inCode[:1], line), hideLabelled)
		}
	}
	return strings.Join(lines, "")
}

func hideLabelled(match string) string {
	m := labelled.FindStringSubmatch(match)
	label, value, after := m[1], m[2], m[3]
	isPlaceholder := strings.IndexAny(strings.TrimLeft(value, `"'`), "$<{") == 0
	isSentence := after != "" && strings.Contains(label, ":") && !strings.ContainsAny(value, `0123456789"'`)
	if isPlaceholder || isSentence || strings.Contains(value, Mark) {
		return match
	}
	return label + Mark + after
}

// Named returns the value of an annotation, column or property, without secrets.
func Named(key, value string) string {
	if value != "" && (secretKey.MatchString(key) || secretLabel.MatchString(key)) {
		return Mark
	}
	return Text(value)
}

// URL returns an address without its login, query and fragment.
func URL(address string) string {
	address = Text(address)
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	before, rest, absolute := strings.Cut(address, "://")
	if at := strings.LastIndexByte(rest, '@'); absolute && at >= 0 && !strings.Contains(rest[:at], "/") {
		return before + "://" + rest[at+1:]
	}
	return address
}

// JSON takes out of JSON, which stays valid, what can only be a secret: the
// logins of URLs, private keys and the tokens of well-known services.
func JSON(s string) string {
	const shortest = 8
	if len(s) < shortest {
		return s
	}
	if strings.Contains(s, "@") && strings.Contains(s, "://") {
		s = login.ReplaceAllString(s, "://")
	}
	if strings.Contains(s, keyHint) {
		s = quotedKey.ReplaceAllString(s, Mark)
	}
	return withoutIssued(s)
}

func withoutIssued(s string) string {
	for i := 2; i < len(s); i++ { // one pass finds the last letter of any hint
		if hints := issuedByEnd[s[i]]; hints != nil && slices.ContainsFunc(hints, func(hint string) bool { return strings.HasSuffix(s[:i+1], hint) }) {
			return issued.ReplaceAllString(s, Mark)
		}
	}
	return s
}

var issuedByEnd = func() (byEnd [256][]string) {
	for _, hint := range issuedHints {
		byEnd[hint[len(hint)-1]] = append(byEnd[hint[len(hint)-1]], hint)
	}
	return byEnd
}()

func containsAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// Known takes out secrets whose values the caller has, in the order given.
func Known(s string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			s = strings.ReplaceAll(s, secret, Mark)
		}
	}
	return s
}

// Setting returns a URL from a config for showing, with a mark where it has a login or a query.
func Setting(address string) string {
	u, err := url.Parse(address)
	if err != nil || strings.Contains(u.Opaque, "@") {
		return Mark
	}
	if u.User != nil {
		u.User = url.User(Mark)
	}
	if u.RawQuery != "" {
		u.RawQuery = Mark
	}
	return u.String()
}
