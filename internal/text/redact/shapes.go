package redact

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

var (
	// markers has a part of everything that the patterns below match.
	markers = newWords("://", "private key-----", "bearer ", "basic ", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "xox",
		"k_live_", "k_test_", "sk-", "akia", "asia", "aiza", "eyj", "--", "curl ", "mysql", "sshpass ", "redis-cli ", " login ",
		"authorization", "cookie:", "@tcp(", "@unix(", "jdbc:oracle")

	// issued are the commonest tokens. Unlike the maintained rules, these need not look random or be whole.
	issued = lazyregexp.New(`\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[abeprs]-[\w-]{10,}|[sr]k_(?:live|test)_\w{10,}|` +
		`sk-[\w-]*[A-Za-z0-9]{20,}[\w-]*|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]*)`)
	// A key that was cut short, as in a summary, has no last line.
	privateKey = lazyregexp.New(`(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----(?:.*?-----END [A-Z ]*PRIVATE KEY-----|(?:\s*[\w+/=]{40,})+)`)

	inURLs = []redaction{
		{lazyregexp.New(`://[^\s/:@'"]*:(?:\d*(?:[^\s/'"?#\d][^\s/'"]*)?|[?#][^\s/'"]*)@`), "://"}, // a port before a query is no password
		{lazyregexp.New(`(https?://)[^\s/@'"?#]+@`), "$1"},
		{lazyregexp.New(`(https://(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/)[\w/-]+`), "${1}" + Mark},
		{lazyregexp.New(`(?i)([?&][\w-]*(?:` + secretName + `|key|token|signature|sig|auth)=)[^\s&"'<>)$\\{][^\s&"'<>)\\]*`), "${1}" + Mark},
	}
	// inHeaders has what comes before a secret, and then the secret.
	inHeaders = lazyregexp.New(`(?i)(\bauthorization["']?[ \t]*[:=][ \t]*["']?(?:bearer|basic|token|api-?key|digest|negotiate|ssws|splunk|oauth)[ \t]+|\bcookie:[ \t]*[\w.-]+=)` +
		`([^\s"'` + tick + `;]{8,}(?:; ?[\w.-]+=[^\s"'` + tick + `;]+)*)`)
	inDSNs = lazyregexp.New(`(\b\w+:)([^\s"'` + tick + `:=]+)(@(?:tcp|unix)\()|(jdbc:oracle:\w+:\w+/)([^\s"']+)(@)`)
	scheme = lazyregexp.New(`\b(Bearer|Basic) [\w.~+/=-]{12,}`)
	// flagged has what comes before a secret in a command, or in a list of its arguments, and then the secret.
	flagged = lazyregexp.New(`((?i:--[\w-]*(?:` + secretName + `|token))(?:["']?,[ \t]*|[ \t]+|=)["']?|\bcurl\b(?:.|\\\r?\n)*?\s(?:-u|--user)[ =]?["']?[^\s:"']*:|` +
		`\bmysql\w*\s(?:.*?\s)?-p["']?|\b(?:docker|podman|registry|az|cf|oc) login\s(?:.*?\s)?-p\s+["']?|\bsshpass\s+-p\s*["']?|\bredis-cli\s(?:.*?\s)?-a\s+["']?)([^\s"'` + "`" + `,;)\]-][^\s"'` + "`" + `]*)`)
	afterAFlag = strings.Fields("flag flags option argument parameter to and or is with for if when in the value")
)

// unmistakable takes out what is a secret in any kind of text.
func unmistakable(s string) string {
	var found []string
	markers.each(s, func(word string) bool {
		if !slices.Contains(found, word) {
			found = append(found, word)
		}
		return true
	})
	has := func(words ...string) bool {
		before := len(found)
		found = slices.DeleteFunc(found, func(word string) bool { return slices.Contains(words, word) })
		return len(found) < before
	}
	if has("private key-----") {
		s = privateKey.ReplaceAllStringFunc(s, func(key string) string { return Mark + strings.Repeat("\n", strings.Count(key, "\n")) })
	}
	if has("://") && (strings.ContainsAny(s, "@?") || strings.Contains(s, "hooks")) {
		s = apply(s, inURLs...)
	}
	if has("authorization", "cookie:") {
		s = inHeaders.ReplaceAllStringFunc(s, func(m string) string {
			if parts := inHeaders.FindStringSubmatch(m); !isPlaceholder(parts[2]) && (looksMadeUp(parts[2]) || strings.Contains(parts[2], ";")) {
				return parts[1] + Mark
			}
			return m
		})
	}
	if has("@tcp(", "@unix(", "jdbc:oracle") {
		s = apply(s, redaction{inDSNs, "${1}${4}" + Mark + "${3}${6}"})
	}
	if has("bearer ", "basic ") {
		s = scheme.ReplaceAllStringFunc(s, func(m string) string {
			if word, value, _ := strings.Cut(m, " "); strings.ContainsAny(value, "0123456789=") || word == "Bearer" && len(value) > 15 {
				return word + " " + Mark
			}
			return m // "Basic authentication"
		})
	}
	if dashes, command := has("--"), has("curl ", "mysql", "sshpass ", "redis-cli ", " login "); command && (strings.Contains(s, " -") || strings.Contains(s, "\t-")) {
		s = afterFlags(s)
	} else if dashes && names.in(s) {
		s = eachLine(s, func(line string) string {
			if strings.Contains(line, "--") && names.in(line) {
				return afterFlags(line)
			}
			return line
		})
	}
	if len(found) > 0 {
		s = apply(s, redaction{issued, Mark})
	}
	return byMaintainedRules(s)
}

func afterFlags(s string) string {
	return flagged.ReplaceAllStringFunc(s, func(m string) string {
		if parts := flagged.FindStringSubmatch(m); !isPlaceholder(parts[2]) && !slices.Contains(afterAFlag, strings.TrimRight(parts[2], ".,")) {
			return parts[1] + Mark
		}
		return m
	})
}
