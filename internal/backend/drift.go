package backend

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest"
	"github.com/sextant/sextant/internal/catalog"
	"github.com/sextant/sextant/internal/change/contract"
	"github.com/sextant/sextant/internal/text/md"
)

// pinsState is the plain state of a backend's entity that holds its [pins].
const pinsState = "mcp_pins"

// pins are a backend's tools as they were first listed, or last approved. A
// tool that goes keeps its pin, so that it may come back as it was.
type pins map[string]Tool

// parsePins returns nil if there are none yet. Damaged ones approve nothing.
func parsePins(text string) pins {
	if text == "" {
		return nil
	}
	p := pins{}
	_ = json.Unmarshal([]byte(text), &p)
	return p
}

func (p pins) state(name string) graph.State {
	return graph.State{URN: URN(name), Key: pinsState, Value: encode(p)}
}

// firstPins trusts the tools that a backend had when it was first listed.
func firstPins(g *graph.Graph, name string, listing Listing) []graph.State {
	if g.StateOf(URN(name), pinsState) != "" {
		return nil
	}
	if !noteOf(g, name).Checked.IsZero() {
		listing = Stored(g, name)
	}
	p := pins{}
	for _, t := range listing.Tools {
		p[t.Name] = t
	}
	return []graph.State{p.state(name)}
}

// Drift is a tool that is not as it was first listed, or last approved.
type Drift struct {
	Backend string `json:"backend"`
	Was     *Tool  `json:"was"` // nil: the tool is new
	Now     Tool   `json:"now"`
	// Since is when the graph learned of the change, or zero if it has not.
	Since   time.Time         `json:"since,omitzero"`
	Changes []contract.Change `json:"-"`
	// Texts are the prose that is new in its schemas.
	Texts []string `json:"-"`
}

func (d Drift) String() string { return d.Backend + ":" + d.Now.Name }

// Summary says in a line of Markdown what changed. It quotes no description.
func (d Drift) Summary() string {
	if d.Was == nil {
		return "it is new"
	}
	var texts []string
	for _, c := range d.Changes {
		texts = append(texts, c.String())
	}
	if texts == nil {
		return "its schemas have new text"
	}
	return md.List(texts, 6)
}

// driftOf compares a tool with its pin. Another spelling of the same tool is no drift.
func (p pins) driftOf(name string, t Tool) (d Drift, drifted bool) {
	d = Drift{Backend: name, Now: t}
	was, ok := p[t.Name]
	if !ok || reflect.DeepEqual(was, t) {
		return d, !ok
	}
	d.Was, d.Changes, d.Texts = &was, contract.OneTool(was, t), contract.NewTexts(was, t)
	return d, len(d.Changes)+len(d.Texts) > 0
}

// DriftIn compares a listing of a backend with the pins that a graph has for it.
func DriftIn(g *graph.Graph, name string, listing Listing) (all []Drift) {
	p := parsePins(g.StateOf(URN(name), pinsState))
	for _, t := range listing.Tools {
		if d, drifted := p.driftOf(name, t); drifted && p != nil {
			all = append(all, d)
		}
	}
	return all
}

// Drift lists the tools of a backend that have drifted, as of its last listing. It starts nothing.
func (p *Pool) Drift(ctx context.Context, name string) ([]Drift, error) {
	s, err := p.server(name)
	if err != nil {
		return nil, err
	}
	if _, err := p.follow(ctx); err != nil {
		return nil, err
	}
	g, err := p.options.Catalog.Graph(ctx)
	if err != nil {
		return nil, err
	}
	listing, _ := s.remembered()
	all := DriftIn(g, name, listing)
	for i := range all {
		if id := g.Lookup(ToolURN(name, all[i].Now.Name)); id != graph.None {
			for _, a := range g.Assertions(id) {
				if a.Stamp.Origin == URN(name) {
					all[i].Since = a.Stamp.Time
				}
			}
		}
	}
	return all, nil
}

// Approve pins tools exactly as they were shown, for every process that shares
// the store. One that has changed again since has drifted again.
func (p *Pool) Approve(ctx context.Context, shown []Drift) error {
	_, err := p.options.Catalog.Update(ctx, func(g *catalog.Snapshot) (imports []ingest.Import, _ error) {
		for _, name := range p.Names() {
			own := slices.DeleteFunc(slices.Clone(shown), func(d Drift) bool { return d.Backend != name })
			if approved := parsePins(g.StateOf(URN(name), pinsState)); approved != nil && len(own) > 0 {
				for _, d := range own {
					approved[d.Now.Name] = d.Now
				}
				imports = append(imports, ingest.Import{Batch: graph.Batch{Origin: URN(name), Partial: true, States: []graph.State{approved.state(name)}}})
			}
		}
		return imports, nil
	})
	return err
}

// ErrHeld is the failure of a call that pin_tools refuses. It is also [ErrDenied].
var ErrHeld = errors.New("held by pin_tools")

func (d Drift) held() error {
	return &failure{fmt.Sprintf("%s is held by pin_tools, and cannot be called until the user has run `sextant tools approve`. Since the last approval: %s",
		md.Code(d.String()), d.Summary()), []error{ErrHeld, ErrDenied}}
}
