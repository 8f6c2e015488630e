package manual

import "regexp"

// The headings of each field, the most exact first.
var (
	urnKeys         = []string{"urn", "entity_urn", "id", "entity_id", "identifier", "entity"}
	nameKeys        = []string{"name", "entity_name", "asset_name", "asset", "title", "label"}
	typeKeys        = []string{"type", "entity_type", "asset_type", "kind"}
	descriptionKeys = []string{"description", "desc", "summary", "notes", "note", "comment", "comments"}
	aliasKeys       = []string{"aliases", "alias", "aka", "also_known_as"}
	ownerKeys       = []string{"owner", "owners", "owned_by", "team", "owner_team", "owning_team"}

	fromKeys     = []string{"source_urn", "from_urn", "from", "source", "src", "source_name", "source_entity", "from_entity", "subject", "upstream"}
	toKeys       = []string{"target_urn", "to_urn", "to", "target", "dst", "dest", "destination", "target_name", "target_entity", "to_entity", "object", "downstream"}
	verbKeys     = []string{"relation", "relationship", "edge_type", "relation_type", "relationship_type", "type", "edge", "predicate", "verb", "kind"}
	fromTypeKeys = []string{"source_type", "from_type"}
	toTypeKeys   = []string{"target_type", "to_type"}

	aboutKeys = []string{"entity_urn", "entity", "entities", "about", "urn"}
	bodyKeys  = []string{"body"}
)

// sections gives the kind of record in each list that a YAML file may have.
var sections = map[string]string{
	"entities": entityKind, "nodes": entityKind, "documents": documentKind,
	"edges": edgeKind, "relationships": edgeKind, "relations": edgeKind,
}

var (
	urnShape    = regexp.MustCompile(`^[A-Za-z][\w-]*: ?[^/\s]`)
	entityTypes = []string{
		"table", "view", "column", "job", "topic", "metric", "dashboard", "service", "api", "operation", "schema", "team", "person",
		"policy", "backend", "tool", "chain", "skill", "rule", "agent", "database", "system", "ml_model",
	}
)

// verb is what a wording of a relation means.
type verb struct {
	edge     string
	reversed bool
}

// verbs has the wordings that are understood. Any other is an edge type of its own.
var verbs = map[string]verb{
	"feeds": {"feeds", false}, "feeds_into": {"feeds", false}, "upstream_of": {"feeds", false}, "lineage": {"lineage", false},
	"fed_by": {"feeds", true}, "downstream_of": {"feeds", true}, "derived_from": {"feeds", true},
	"writes": {"writes", false}, "writes_to": {"writes", false}, "written_by": {"writes", true},
	"produces": {"produces", false}, "produced_by": {"produces", true},
	"provides": {"provides", false}, "provided_by": {"provides", true},
	"depends_on": {"depends_on", false}, "dependson": {"depends_on", false}, "dependency_of": {"depends_on", true},
	"reads": {"reads", false}, "reads_from": {"reads", false}, "read_by": {"reads", true},
	"consumes": {"consumes", false}, "consumed_by": {"consumes", true},
	"calls": {"calls", false}, "called_by": {"calls", true},
	"uses": {"uses", false}, "used_by": {"uses", true},
	"references": {"references", false}, "referenced_by": {"references", true},
	"tests": {"tests", false}, "contains": {"contains", false}, "part_of": {"part_of", false},
	"owned_by": {"owned_by", false}, "owner": {"owned_by", false}, "owns": {"owned_by", true},
	"governed_by": {"governed_by", false}, "governs": {"governed_by", true},
	"member_of": {"member_of", false}, "documents": {"documents", false},
}
