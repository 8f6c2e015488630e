package redact

import (
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"

	"github.com/sextant/sextant/internal/text/lazyregexp"
)

const (
	// leastRandom is the shortest run of letters with digits that is worth showing to the rules.
	leastRandom = 12
	// reach is how far from such a run a rule may look, for its service's name or the rest of a long token.
	reach = 300
)

// ourOwn are the rules that go by a label or a command alone. This package has its
// own for those, since it must leave sentences and SQL as they are.
var ourOwn = []string{"generic-api-key", "curl-auth-user", "curl-auth-header", "private-key", "kubernetes-secret-yaml", "hashicorp-tf-password", "sourcegraph-access-token"}

// rule is one of gitleaks' rules, which know the tokens of some two hundred services.
type rule struct {
	ID, Regex   string
	Keywords    []string
	Entropy     float64
	SecretGroup int

	pattern *lazyregexp.Regexp
}

// maintained gives the rules by keyword. They are read, and each is compiled, only when first needed.
var maintained = sync.OnceValues(func() (*words, map[string][]*rule) {
	var all struct{ Rules []*rule }
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &all); err != nil {
		panic("redact: the built-in rules cannot be read: " + err.Error())
	}
	byKeyword := map[string][]*rule{}
	for _, r := range all.Rules {
		r.pattern = lazyregexp.New(r.Regex)
		for _, keyword := range r.Keywords {
			if keyword = strings.ToLower(keyword); len(keyword) > 1 && r.Regex != "" && !slices.Contains(ourOwn, r.ID) {
				byKeyword[keyword] = append(byKeyword[keyword], r)
			}
		}
	}
	return newWords(slices.Collect(maps.Keys(byKeyword))...), byKeyword
})

// byMaintainedRules shows the rules only the surroundings of what looks random, since they are slow on prose.
func byMaintainedRules(s string) string {
	var secrets []string
	for at := nextRandom(s, 0); at >= 0; at = nextRandom(s, min(len(s), at+reach/2)) {
		keywords, rules := maintained()
		around := s[max(0, at-reach):min(len(s), at+2*reach)]
		var tried []*rule
		keywords.each(around, func(keyword string) bool {
			for _, r := range rules[keyword] {
				if !slices.Contains(tried, r) {
					tried, secrets = append(tried, r), append(secrets, r.find(around)...)
				}
			}
			return true
		})
	}
	if len(secrets) == 0 {
		return s
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		pairs = append(pairs, secret, Mark)
	}
	return strings.NewReplacer(pairs...).Replace(s)
}

// nextRandom returns where the next long run starts that has letters and digits, or many capitals among small letters; or -1.
func nextRandom(s string, from int) int {
	start, digits, upper, lower := from, 0, 0, 0
	for i := from; i < len(s); i++ {
		switch c := s[i]; {
		case c >= 'a' && c <= 'z':
			lower++
		case c >= '0' && c <= '9':
			digits++
		case c >= 'A' && c <= 'Z':
			upper++
		default:
			start, digits, upper, lower = i+1, 0, 0, 0
		}
		if i+1-start >= leastRandom && (digits > 0 && upper+lower > 0 || upper > 3 && lower > 3) {
			return start
		}
	}
	return -1
}

func (r *rule) find(text string) (secrets []string) {
	for _, groups := range r.pattern.FindAllStringSubmatch(text, -1) {
		secret := groups[min(r.SecretGroup, len(groups)-1)]
		if i := slices.IndexFunc(groups[1:], func(g string) bool { return g != "" }); r.SecretGroup == 0 && i >= 0 {
			secret = groups[1+i]
		}
		if len(secret) < leastRandom { // the group is only a part of a token's shape
			secret = groups[0]
		}
		if secret = strings.Trim(secret, "\"'`\\; \t\r\n"); entropy(secret) > r.Entropy && !strings.ContainsAny(secret, "\"\\\n") && !strings.Contains(secret, Mark) {
			secrets = append(secrets, secret)
		}
	}
	return secrets
}

// entropy is Shannon's, in bits for each byte.
func entropy(s string) (bits float64) {
	var counts [256]float64
	for i := range len(s) {
		counts[s[i]]++
	}
	for _, n := range counts {
		if share := n / float64(len(s)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
