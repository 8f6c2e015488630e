package oauth

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
)

// demand is what a server has asked of a login. Some ask only when a tool is called, or
// ask for more then, so it is kept for the next login.
type demand struct {
	Metadata string   `json:"resource_metadata,omitempty"`
	Scopes   []string `json:"scopes,omitempty"`

	lacksScope bool
}

// demandOf reads a refusal's challenge. One that cannot be read asks for nothing in particular.
func demandOf(response *http.Response) (d demand) {
	challenges, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate"))
	for _, c := range challenges {
		if c.Scheme == "bearer" {
			d = d.and(demand{c.Params["resource_metadata"], strings.Fields(c.Params["scope"]), c.Params["error"] == "insufficient_scope"})
		}
	}
	return d
}

func (d demand) and(later demand) demand {
	scopes := slices.Compact(slices.Sorted(slices.Values(slices.Concat(d.Scopes, later.Scopes))))
	return demand{cmp.Or(later.Metadata, d.Metadata), scopes, later.lacksScope}
}

// refusal writes a demand as the 401 that starts a login.
func (d demand) refusal() *http.Response {
	params := []string{`realm="mcp"`}
	if d.Metadata != "" {
		params = append(params, fmt.Sprintf("resource_metadata=%q", d.Metadata))
	}
	if d.Scopes != nil {
		params = append(params, fmt.Sprintf("scope=%q", strings.Join(d.Scopes, " ")))
	}
	return &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody, Header: http.Header{"Www-Authenticate": {"Bearer " + strings.Join(params, ", ")}}}
}

func (f File) demandFile() string { return string(f) + ".wanted" }

// demanded returns all that the server has asked for, and whether it has ever asked for a login.
func (f File) demanded() (d demand, ever bool) {
	data, err := os.ReadFile(f.demandFile())
	return d, err == nil && json.Unmarshal(data, &d) == nil
}

// note adds to what the server has asked for. The scopes that were granted stay, so that a wider login loses none.
func (f File) note(d demand) error {
	earlier, _ := f.demanded()
	if g, err := f.read(); err == nil && d.lacksScope {
		earlier = earlier.and(demand{Scopes: g.Scopes})
	}
	return writeJSON(f.demandFile(), earlier.and(d))
}
