// Package groups divides backends' tools into the groups that can be listed
// natively, names those tools so that every client keeps them, and remembers
// which groups were activated.
package groups

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/workspace/config"
)

// Other is the group of the tools that no configured group selects.
const Other = "other"

// Of returns the groups that a tool is in. With none configured, that is its server's.
func Of(configured map[string][]string, server, tool string) (names []string) {
	if len(configured) == 0 {
		return []string{server}
	}
	for _, name := range slices.Sorted(maps.Keys(configured)) {
		if slices.ContainsFunc(configured[name], func(selector string) bool { return selects(selector, server, tool) }) {
			names = append(names, name)
		}
	}
	if names == nil {
		return []string{Other}
	}
	return names
}

// selects takes a bare word for a server, never for a tool of that name.
func selects(selector, server, tool string) bool {
	if !strings.ContainsAny(selector, ".:") || selector == server {
		selector += ":*"
	}
	return config.Selects([]string{selector}, server, tool)
}

// maxName leaves room, within the 60 characters that clients allow, for the
// longest prefix that they add: "mcp__sextant__".
const maxName = 46

var unsafe = regexp.MustCompile(`[^\w-]+`)

// NativeName returns the name under which a tool is listed: server__tool, or,
// if that would be too long, unsafe or ambiguous, what fits of it and a hash.
func NativeName(server, tool string) string {
	name := server + "__" + tool
	if len(name) <= maxName && !unsafe.MatchString(name) && strings.Index(name, "__") == len(server) && !startsWithDigit(name) {
		return name
	}
	sum := sha256.Sum256([]byte(server + ":" + tool))
	const room = maxName - len("__") - len("_123456")
	server, tool = unsafe.ReplaceAllString(server, "_"), unsafe.ReplaceAllString(tool, "_")
	if startsWithDigit(server) {
		server = "_" + server
	}
	server = server[:min(len(server), max(8, room-len(tool)))]
	return fmt.Sprintf("%s__%s_%x", server, tool[:min(len(tool), room-len(server))], sum[:3])
}

// Gemini wants a name to start with a letter or an underscore.
func startsWithDigit(name string) bool { return strings.IndexAny(name, "0123456789-") == 0 }
