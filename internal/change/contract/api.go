package contract

import (
	"encoding/json"
	"regexp"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/text/md"
)

// Property is where the OpenAPI importer keeps what [API] compares, on an API, its operations and its schemas.
const Property = "contract"

// The kinds of change that only an API has. Those to its security, statuses,
// media types and headers have oasdiff's names, such as "response-success-status-removed".
const (
	OperationRemoved = "operation-removed"
	OperationMoved   = "operation-moved"   // to another method or path
	OperationRenamed = "operation-renamed" // its operationId, which no request holds
	OperationAdded   = "operation-added"
	OperationUnknown = "operation-unknown" // one version could not be read
	BasePathChanged  = "base-path-changed"
	HostChanged      = "host-changed"
)

// API compares two versions of one API, each given as the entities that its
// import makes: the API, its operations and its schemas. Others are ignored. A
// change to a schema is told of each operation that it reaches, in the direction
// in which the schema travels there.
func API(before, after []graph.Entity) []Change {
	was, now := versionOf(before), versionOf(after)
	var changes []Change
	pairs := pairOff(was.operations, now.operations,
		func(o *operation) string { return o.addresses()[0] },
		func(o *operation) string { return unnamed(o.addresses()[0]) },
		func(o *operation) string { return o.call() },
		func(o *operation) string { return unnamed(o.call()) },
		func(o *operation) string { return o.URN })
	stays := map[*operation]bool{}
	for _, a := range was.operations {
		found := []Change{{Kind: OperationRemoved, Verdict: Breaks, Text: "operation " + md.Code(a.call()) + " removed"}}
		if b := pairs[a]; b != nil {
			stays[b], found = true, append(identity(a, b), compareOperations(a, b)...)
			changes = append(changes, hostChange(a, b)...)
			if movedWithAPI(a, b) && was.basePaths() != nil && now.basePaths() != nil {
				changes = append(changes, basePathChange(was, now))
			}
		}
		for _, c := range found {
			c.Subject = a.URN
			changes = append(changes, c)
		}
	}
	for _, b := range now.operations {
		if !stays[b] {
			changes = append(changes, Change{Subject: b.URN, Kind: OperationAdded, Text: "operation " + md.Code(b.call()) + " added"})
		}
	}
	return sorted(changes)
}

// Schema words how two versions of an API's named schema differ, given the [Property] of each.
func Schema(was, now string) (texts []string) {
	var c comparer
	for _, d := range c.all(toolschema.Parse(was), toolschema.Parse(now)) {
		texts = append(texts, d.judged(Whole, "it", "field ").Text)
	}
	return texts
}

// version is an API at one time.
type version struct {
	api        *graph.Entity
	operations []*operation
	schemas    *toolschema.Set
}

func versionOf(entities []graph.Entity) *version {
	v, named := &version{}, map[string]json.RawMessage{}
	for i := range entities {
		switch e := &entities[i]; e.Type {
		case "api":
			v.api = e
		case "operation":
			v.operations = append(v.operations, &operation{Entity: e, of: v, route: e.Properties.Get(graph.KeyPath), contract: gjson.Parse(e.Properties.Get(Property))})
		case "schema":
			named[e.URN] = json.RawMessage(e.Properties.Get(Property))
		}
	}
	v.schemas = toolschema.NewSet(named)
	return v
}

type operation struct {
	*graph.Entity
	of       *version
	route    string
	contract gjson.Result
}

var placeholder = regexp.MustCompile(`\{[^}]*\}`)

func (o *operation) webhook() bool { return o.Properties.Get(graph.KeyWebhook) == "true" }

func (o *operation) call() string {
	if o.webhook() {
		return o.Properties.Get(graph.KeyMethod) + " webhook " + o.route
	}
	return o.Properties.Get(graph.KeyMethod) + " " + o.route
}
