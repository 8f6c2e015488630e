package dbt

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sextant/sextant/graph"
)

// manifest holds the parts of manifest.json that are used. Patch releases add
// fields and Fusion omits some, so none is required.
type manifest struct {
	Metadata  metadata
	Nodes     map[string]*node // with sources, exposures and all else that has parents
	Groups    map[string]node
	Disabled  map[string][]node
	ParentMap map[string][]string
}

// node is anything that has a unique_id.
type node struct {
	id       string
	disabled bool
	code     *code   // nil if it comes from a manifest
	subjects []*node // of a test, once they are known

	Kind        string `json:"resource_type"`
	Name        string `json:"name"`
	Package     string `json:"package_name"`
	Path        string `json:"original_file_path"`
	Description string `json:"description"`
	Label       string `json:"label"`
	Tags        loose  `json:"tags"`
	Meta        loose  `json:"meta"`
	Group       string `json:"group"`
	Access      string `json:"access"`
	Config      struct {
		Access       string `json:"access"`
		Database     text   `json:"database"`
		Schema       text   `json:"schema"`
		Alias        text   `json:"alias"`
		Materialized string `json:"materialized"`
		Group        string `json:"group"`
		Severity     string `json:"severity"`
		Where        text   `json:"where"`
		Tags         loose  `json:"tags"`
		Meta         loose  `json:"meta"`
		Freshness    loose  `json:"freshness"`
		Contract     loose  `json:"contract"`
		Delimiter    string `json:"delimiter"`
	} `json:"config"`
	// Unrendered is the config as it was written, and so the same for every target.
	Unrendered struct {
		Database text `json:"database"`
		Schema   text `json:"schema"`
	} `json:"unrendered_config"`
	MacroSQL  string `json:"macro_sql"`
	Checksum  loose  `json:"checksum"`
	DependsOn struct {
		Nodes  []string `json:"nodes"`
		Macros []string `json:"macros"`
	} `json:"depends_on"`

	// Tables.
	Database      string                `json:"database"`
	Schema        string                `json:"schema"`
	Alias         string                `json:"alias"`
	Identifier    string                `json:"identifier"`
	RelationName  string                `json:"relation_name"`
	RawCode       string                `json:"raw_code"`
	CompiledCode  string                `json:"compiled_code"`
	Language      string                `json:"language"`
	Columns       map[string]columnDocs `json:"columns"`
	Version       text                  `json:"version"`
	LatestVersion text                  `json:"latest_version"`
	Deprecation   text                  `json:"deprecation_date"`
	SourceName    string                `json:"source_name"`
	SourceMeta    loose                 `json:"source_meta"`
	Loader        string                `json:"loader"`
	Freshness     loose                 `json:"freshness"`

	// Tests.
	AttachedNode string `json:"attached_node"`
	ColumnName   string `json:"column_name"`
	Model        text   `json:"model"`
	Given        loose  `json:"given"`
	Expect       loose  `json:"expect"`
	Test         struct {
		Name string `json:"name"`
		Args loose  `json:"kwargs"`
	} `json:"test_metadata"`

	// Exposures and groups.
	Type     string `json:"type"`
	URL      string `json:"url"`
	Maturity string `json:"maturity"`
	Owner    loose  `json:"owner"`

	// The semantic layer. Metrics had a Method and an Expression before dbt 1.6.
	Entities   loose  `json:"entities"`
	Dimensions loose  `json:"dimensions"`
	Measures   loose  `json:"measures"`
	Defaults   loose  `json:"defaults"`
	Params     loose  `json:"type_params"`
	Filter     loose  `json:"filter"`
	Method     string `json:"calculation_method"`
	Expression text   `json:"expression"`
	Timestamp  string `json:"timestamp"`
	Filters    loose  `json:"filters"`
}

type columnDocs struct {
	site graph.Site

	Name        string `json:"name"`
	Description string `json:"description"`
	DataType    string `json:"data_type"`
	Tags        loose  `json:"tags"`
	Meta        loose  `json:"meta"`
	Config      struct {
		Tags loose `json:"tags"`
		Meta loose `json:"meta"`
	} `json:"config"`
}

// isRelation reports whether a node is a table or view in the warehouse.
func (n *node) isRelation() bool {
	switch n.Kind {
	case "model", "seed", "snapshot", "source":
		return n.Config.Materialized != "ephemeral"
	default:
		return false
	}
}

func (n *node) isTest() bool { return n.Kind == "test" || n.Kind == "unit_test" }

// isStub reports whether a node only stands for a model of another project.
func (n *node) isStub() bool { return n.Kind == "model" && n.Path == "" && n.RawCode == "" }

// file returns the node's path in its package, as on any system.
func (n *node) file() string {
	return strings.TrimPrefix(strings.ReplaceAll(n.Path, `\`, "/"), "./")
}

func (n *node) group() string { return cmp.Or(n.Group, n.Config.Group) }

// text is a string that some versions write as a number.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	*t = text(gjson.ParseBytes(data).String())
	return nil
}

// loose is JSON whose shape differs between versions or is the user's own.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if string(data) != "null" && string(data) != "{}" && string(data) != "[]" {
		*l = loose(data)
	}
	return nil
}

func (l loose) get(path string) gjson.Result { return gjson.Get(string(l), path) }

// items returns the items of a list. Any other value is a list of one.
func (l loose) items() []gjson.Result { return gjson.Parse(string(l)).Array() }
