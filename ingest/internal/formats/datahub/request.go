package datahub

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/text/redact"
	"github.com/sextant/sextant/internal/text/scrub"
)

const (
	// shards is the number of subjects under which assets are kept, so that writing one copies few others.
	shards = 4096
	// mostUnused bounds the kinds of unused aspect that are counted by name.
	mostUnused = 200
)

func shard(urn string) string { return shardNumbered(crc32.ChecksumIEEE([]byte(urn))) }

func shardNumbered(n uint32) string { return "datahub-assets:" + strconv.Itoa(int(n%shards)) }

// Request is what the REST sink posted.
type Request []change

// ReadRequest reads the body of any of the REST sink's actions, all of which must be good.
func ReadRequest(src io.Reader, action string) (Request, error) {
	type entity struct {
		Value snapshot `json:"value"`
	}
	var body struct {
		Proposal  record   `json:"proposal"`
		Proposals []record `json:"proposals"`
		Entity    entity   `json:"entity"`
		Entities  []entity `json:"entities"`
		Buckets   []record `json:"buckets"`
		URN       string   `json:"urn"`
	}
	if err := json.UnmarshalRead(src, &body, lenient); err != nil {
		return nil, plain(err)
	}
	var records []record
	switch action {
	case "ingestProposal":
		records = []record{body.Proposal}
	case "ingestProposalBatch":
		records = body.Proposals
	case "ingest":
		records = []record{{Snapshot: body.Entity.Value}}
	case "batchIngest":
		records = body.Buckets
		for _, e := range body.Entities {
			records = append(records, record{Snapshot: e.Value})
		}
	case "delete":
		records = []record{{URN: body.URN, ChangeType: "DELETE"}}
	default:
		return nil, fmt.Errorf("the action %.40q is not served; Sextant takes what `datahub ingest` writes, and answers none of DataHub's queries", action)
	}
	if records == nil {
		return nil, errors.New("the body has no list of records for the action " + action)
	}
	var all Request
	for i, r := range records {
		changes, err := r.changes()
		if err != nil {
			return nil, fmt.Errorf("record %d: %w", i, err)
		}
		all = append(all, changes...)
	}
	return all, nil
}

// Batch returns the write that adds a request to what g knows.
func (r Request) Batch(g *graph.Graph) (graph.Batch, error) {
	b := graph.Batch{Origin: Source, Partial: true}
	assets, unused := map[string]*asset{}, map[string]int{}
	for _, gap := range g.GapsOf(Source) {
		unused[gap.Name] = gap.More
	}
	var order []string
	for _, c := range r {
		if c.unused {
			if unused[c.name] == 0 && len(unused) >= mostUnused {
				c.name = "other"
			}
			unused[c.name]++
			continue
		}
		urn := redact.Name(c.urn)
		if assets[urn] == nil {
			assets[urn], order = &asset{}, append(order, urn)
			if kept := g.StateOf(shard(urn), urn); kept != "" {
				if err := json.Unmarshal([]byte(kept), assets[urn], lenient); err != nil {
					return b, fmt.Errorf("what is stored of %.200s is damaged; run `sextant origins remove %s`, and send it all again", urn, Source)
				}
			}
			assets[urn].addTo(&b.Remove, urn)
		}
		assets[urn].apply(c)
	}
	for _, urn := range order {
		state := graph.State{URN: shard(urn), Key: urn}
		if a := *assets[urn]; len(a) > 0 {
			a.mendSchemas(urn, func(other string) bool {
				return assets[other] != nil && assets[other].hasSchema() || strings.Contains(g.StateOf(shard(other), other), `"schemaMetadata":`)
			})
			a.redact()
			kept, err := json.Marshal(a, lenient, json.Deterministic(true))
			if err != nil {
				return b, err
			}
			state.Value = string(kept)
			a.addTo(&b.Records, urn)
		}
		b.States = append(b.States, state)
	}
	scrub.Records(b.Remove) // as they were stored
	b.Gaps = gaps(unused)
	return b, nil
}

// redact takes the secrets out of an asset that is to be kept.
func (a asset) redact() {
	for _, s := range a {
		for _, prose := range []*string{&s.Name, &s.Title, &s.DisplayName, &s.Description, &s.Definition, &s.Email, &s.Slack} {
			*prose = redact.Text(*prose)
		}
		s.URL, s.ChartURL, s.BoardURL, s.ViewLogic = redact.URL(s.URL), redact.URL(s.ChartURL), redact.URL(s.BoardURL), redact.Code(s.ViewLogic)
		for _, fields := range [][]field{s.Fields, s.Edited} {
			for i := range fields {
				fields[i].Description = redact.Text(fields[i].Description)
			}
		}
		for _, list := range s.lists() {
			for i, r := range *list {
				(*list)[i] = ref(redact.Name(string(r)))
			}
		}
	}
}

// Forget returns the states that drop the kept assets, if a batch replaces all that the REST sink sent.
func Forget(g *graph.Graph, b graph.Batch) (states []graph.State) {
	for n := uint32(0); n < shards && b.Origin == Source; n++ {
		for urn := range g.StatesOf(shardNumbered(n)) {
			states = append(states, graph.State{URN: shardNumbered(n), Key: urn})
		}
	}
	return states
}
