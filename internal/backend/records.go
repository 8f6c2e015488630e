package backend

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/address"
	"github.com/sextant/sextant/internal/backend/internal/secret"
	"github.com/sextant/sextant/internal/workspace/config"
)

// The plain states of a backend's entity.
const (
	noteState   = "mcp_sync"
	offersState = "mcp_offers" // its Listing, without the tools
)

// URN returns a backend's entity, which is also the origin of its tools.
func URN(name string) string { return "backend:" + name }

// ToolURN returns a tool's entity.
func ToolURN(name, tool string) string { return "tool:" + name + ":" + tool }

// Batch returns all that a backend's origin asserts, given its listing.
func Batch(b *config.Backend, l Listing) graph.Batch {
	urn := URN(b.Name)
	batch := graph.Batch{Origin: urn}
	batch.Entities = append(batch.Entities, graph.Entity{
		URN: urn, Type: "backend", Name: b.Name, Description: secret.Of(b).Text(b.Description), Source: "mcp",
		Properties: graph.NewProperties(map[string]any{"transport": b.Type, "version": l.Version, address.Property: b.Addresses}),
	})
	for _, t := range l.Tools {
		batch.Entities = append(batch.Entities, graph.Entity{
			URN: ToolURN(b.Name, t.Name), Type: "tool", Name: t.Name, Description: t.Description, Source: "mcp",
			Aliases: []string{b.Name + ":" + t.Name},
			Properties: graph.NewProperties(map[string]any{
				"server": b.Name, "title": t.Title, "input_schema": t.InputSchema, "output_schema": t.OutputSchema, "annotations": t.Annotations,
				"execution": t.Execution, "meta": t.Meta,
			}),
		})
		batch.Edges = append(batch.Edges, graph.Edge{Source: urn, Target: ToolURN(b.Name, t.Name), Type: "contains"})
	}
	l.Tools = nil
	batch.States = []graph.State{{URN: urn, Key: offersState, Value: encode(l)}}
	return batch
}

// Stored returns a backend's listing as a graph has it, whichever config names the backend.
func Stored(g *graph.Graph, name string) Listing {
	var l Listing
	id := g.Lookup(URN(name))
	if id == graph.None {
		return l
	}
	_ = json.Unmarshal([]byte(g.State(id, offersState)), &l) // none is empty
	for _, link := range g.Links(id) {
		for _, a := range g.Assertions(link.Other) {
			if a.Stamp.Origin == URN(name) && a.Type == "tool" {
				p := gjson.Parse(string(a.Properties)).Map()
				l.Tools = append(l.Tools, newTool(a.Name, p["title"].Str, a.Description, p["input_schema"], p["output_schema"], p["annotations"], p["execution"], p["meta"]))
			}
		}
	}
	l.Tools = sortTools(l.Tools)
	return l
}

// note is what the processes that share a graph tell each other about a backend.
type note struct {
	// Files are the configs that name it. It leaves the graph with the last of them.
	Files []string `json:"files"`
	// Checked is when it was last listed, ListedAs the fingerprint of the entry that was used, and Digest that of the outcome.
	Checked  time.Time `json:"checked,omitzero"`
	ListedAs string    `json:"listed_as,omitempty"`
	Digest   string    `json:"digest,omitempty"`
	// Error is why it could not be started since, with the entry that has this Fingerprint.
	Error       string `json:"error,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

func noteOf(g *graph.Graph, name string) (n note) {
	if id := g.Lookup(URN(name)); id != graph.None {
		_ = json.Unmarshal([]byte(g.State(id, noteState)), &n) // none is empty
	}
	return n
}

func (n note) state(name string) graph.State {
	return graph.State{URN: URN(name), Key: noteState, Value: encode(n)}
}

// fingerprintOf changes with whatever in an entry could change its listing. Secrets
// are left out, since even a digest lets a weak one be guessed.
func fingerprintOf(b *config.Backend, secrets *secret.Set) string {
	return digest(secrets.JSON([]byte(encode([]any{
		b.Type, b.Command, b.Args, b.Env, b.Dir, b.Module, b.ServerVar, b.URL, b.Headers, b.AllowTools, b.DenyTools, b.Description,
	}))))
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%x", sum[:8])
}

func encode(value any) string {
	data, _ := json.Marshal(value) // strings, and JSON that has been checked
	return string(data)
}
