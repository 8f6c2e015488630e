package openapi

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/text/redact"
)

// maxHops is the length of the longest chain of references that is followed.
const maxHops = 100

// description gathers the records of one description.
type description struct {
	in      *reader.Input
	api     string
	root    place
	records reader.Extract
	err     error // the first fault

	files   map[string]*tree.Node
	named   map[*tree.Node]string // the URNs of schemas
	schemas []schema
	taken   map[string]bool // URNs, and warnings given

	family

	shapes   int          // written so far
	inlining []*tree.Node // the parts of schemas that are being written out
}

// place is a node with the file that its references start from.
type place struct {
	*tree.Node
	file string
}

func (p place) get(keys ...string) place { return place{p.Get(keys...), p.file} }

func (p place) reference() string { return p.Get("$ref").Text() }

var unescapeToken = strings.NewReplacer("~1", "/", "~0", "~")

// follow returns what the $ref of a node names, and the nodes on the way down
// to it. It warns of one that leads nowhere, and returns no node.
func (r *description) follow(from place) (to place, way []*tree.Node) {
	reference := from.reference()
	if unescaped, err := url.PathUnescape(reference); err == nil && !strings.Contains(reference, "://") {
		reference = unescaped
	}
	file, pointer, _ := strings.Cut(reference, "#")
	if to.file = from.file; file != "" {
		var err error
		if to.file, err = tree.Locate(r.in, from.file, file); err != nil {
			r.warn(from, "$ref "+err.Error())
			return place{}, nil
		}
	}
	to.Node = r.open(to.file)
	for _, token := range strings.Split(pointer, "/")[1:] {
		way = append(way, to.Node)
		if i, err := strconv.Atoi(token); err == nil && to.Is(tree.List) && i >= 0 && i < len(to.Values) {
			to.Node = to.Values[i]
		} else {
			to.Node = to.Get(unescapeToken.Replace(token))
		}
	}
	if to.Node == nil || pointer != "" && pointer[0] != '/' {
		r.warn(from, fmt.Sprintf("$ref %.200s names nothing", redact.Text(reference)))
		return place{}, nil
	}
	return to, way
}

// resolved follows references until it reaches a value.
func (r *description) resolved(p place) place {
	start := p
	for hops := 0; p.reference() != ""; hops++ {
		if hops == maxHops {
			r.err = cmp.Or(r.err, reader.In(start.file, reader.Errorf(start.Line,
				"$ref %.200s leads through more than %d references, or round in a circle, and never to a value", start.reference(), maxHops)))
			return place{}
		}
		p, _ = r.follow(p)
	}
	return p
}

func (r *description) open(file string) *tree.Node {
	doc, seen := r.files[file]
	if !seen {
		var err error
		doc, err = tree.Open(r.in, file)
		r.files[file], r.err = doc, cmp.Or(r.err, err)
	}
	return doc
}

// warn gives a warning once, at its first place.
func (r *description) warn(at place, message string) {
	if r.taken[message] {
		return
	}
	r.taken[message] = true
	r.records.Gap(graph.Gap{Code: graph.GapUnresolved, Contract: true, Message: message}, at.file, at.Line)
	if at.file == r.in.Name {
		r.in.Warnf("line %d: %s", at.Line, message)
	} else {
		r.in.Warnf("%s:%d: %s", at.file, at.Line, message)
	}
}

// mint returns a URN, not given before, for a part of the API.
func (r *description) mint(typ, name string) string {
	base := typ + ":" + strings.TrimPrefix(r.api, "api:") + "/" + naming.Safe(name)
	urn := base
	for n := 2; r.taken[urn]; n++ {
		urn = base + "-" + strconv.Itoa(n)
	}
	r.taken[urn] = true
	return urn
}

// define gives an entity the line of its key, which in YAML is above its first member.
func (r *description) define(urn string, at place) {
	if at.Node != nil {
		r.records.Define(urn, at.file, cmp.Or(at.KeyLine, at.Line))
	}
}

func (r *description) link(source, typ, target string) {
	r.records.Edges = append(r.records.Edges, graph.Edge{Source: source, Target: target, Type: typ})
}
