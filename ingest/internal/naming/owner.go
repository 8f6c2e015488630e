package naming

import (
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

var (
	fullName = lazyregexp.New(`^\p{Lu}\S*( \S+){0,2} \p{Lu}\S*$`)
	teamWord = lazyregexp.New(`(?i)\b(team|squad|group|guild|department|data|analytics|engineering|platform|science|insights|` +
		`product|growth|finance|marketing|sales|support|success|operations|ops|intelligence|infrastructure|security|bi)\b`)
)

// IsFullName reports whether a name looks like a person's.
func IsFullName(name string) bool { return fullName.MatchString(name) && !SuggestsTeam(name) }

// SuggestsTeam reports whether a name has a word that no person's would.
func SuggestsTeam(name string) bool { return teamWord.MatchString(Slug(name)) }

// Handle returns the team of "@organisation/team", and any other name as it is.
func Handle(name string) string {
	if strings.HasPrefix(name, "@") {
		return name[strings.LastIndexAny(name, "@/")+1:]
	}
	return name
}

// Owner returns the URN of an owner written as a URN, a name, an @handle or an
// address. Where nothing says whether it is a team or a person, its name must.
func Owner(text string) string {
	typ, id, typed := strings.Cut(text, ":")
	mailbox, _, isAddress := strings.Cut(text, "@")
	switch typ, id = strings.ToLower(typ), strings.TrimSpace(id); {
	case typed && (typ == "team" || typ == "group"):
		return Party("team", id)
	case typed && (typ == "person" || typ == "user"):
		return Party("person", id)
	case typed:
		return text
	case isAddress && mailbox != "" && SuggestsTeam(mailbox):
		return Mint("team", mailbox)
	case isAddress && mailbox != "", IsFullName(text), isAddress && !strings.Contains(text, "/") && !SuggestsTeam(text):
		return Mint("person", text)
	default:
		return Mint("team", Handle(text))
	}
}

// Party returns the URN of a team or person whose name may follow a namespace and a slash.
func Party(typ, name string) string {
	namespace, rest, qualified := strings.Cut(name, "/")
	switch {
	case !qualified:
		return Mint(typ, name)
	case strings.EqualFold(namespace, "default"):
		return Mint(typ, rest)
	default:
		return typ + ":" + Slug(namespace) + "/" + Slug(rest)
	}
}

// KnownOwner is [Owner] where the graph has no team or person by that name or handle.
func KnownOwner(g *graph.Graph, text string) string {
	urn := Owner(text)
	if strings.Contains(text, ":") || described(g, g.Lookup(urn)) {
		return urn
	}
	for _, typ := range []string{"team", "person"} {
		if other := Mint(typ, text); described(g, g.Lookup(other)) {
			return other
		}
	}
	parties := slices.DeleteFunc(Named(g, text), func(id graph.ID) bool { return g.Type(id) != graph.KindTeam && g.Type(id) != graph.KindPerson })
	if len(parties) == 1 {
		return g.Entity(parties[0]).URN
	}
	return urn
}
