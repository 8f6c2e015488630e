package datahub

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// aspectOrder lists the aspects that are used. Of two that give a name or a description, the later stands.
var aspectOrder = strings.Fields(`status subTypes dataPlatformInstance datasetProperties viewProperties schemaMetadata upstreamLineage
	dataFlowInfo dataJobInfo dataJobInputOutput chartInfo dashboardInfo inputFields corpUserInfo corpGroupInfo groupMembership
	glossaryTermInfo domainProperties ownership globalTags glossaryTerms domains deprecation editableSchemaMetadata
	editableDatasetProperties editableDataFlowProperties editableDataJobProperties editableChartProperties editableDashboardProperties`)

var usedAspects = func() map[string]bool {
	used := map[string]bool{}
	for _, name := range aspectOrder {
		used[name] = true
	}
	return used
}()

// aspect has the fields that are used, of all aspects together: no two give one name different meanings.
type aspect struct {
	Name        string   `json:"name,omitzero"`
	Title       string   `json:"title,omitzero"`
	DisplayName string   `json:"displayName,omitzero"`
	Description string   `json:"description,omitzero"`
	Definition  string   `json:"definition,omitzero"`
	URL         string   `json:"externalUrl,omitzero"`
	ChartURL    string   `json:"chartUrl,omitzero"`
	BoardURL    string   `json:"dashboardUrl,omitzero"`
	Email       string   `json:"email,omitzero"`
	Slack       string   `json:"slack,omitzero"`
	Instance    string   `json:"instance,omitzero"`
	TypeNames   []string `json:"typeNames,omitzero"`
	Removed     bool     `json:"removed,omitzero"`
	Deprecated  bool     `json:"deprecated,omitzero"`
	ViewLogic   string   `json:"viewLogic,omitzero"`
	Language    string   `json:"viewLanguage,omitzero"`

	Fields      []field      `json:"fields,omitzero"`
	Edited      []field      `json:"editableSchemaFieldInfo,omitzero"`
	ForeignKeys []foreignKey `json:"foreignKeys,omitzero"`
	Flows       []flow       `json:"fineGrainedLineages,omitzero"`

	Upstreams   refs `json:"upstreams,omitzero"`
	Inputs      refs `json:"inputs,omitzero"`
	InputEdges  refs `json:"inputEdges,omitzero"`
	Charts      refs `json:"charts,omitzero"`
	ChartEdges  refs `json:"chartEdges,omitzero"`
	Datasets    refs `json:"datasets,omitzero"`
	DataEdges   refs `json:"datasetEdges,omitzero"`
	Dashboards  refs `json:"dashboards,omitzero"`
	Reads       refs `json:"inputDatasets,omitzero"`
	ReadEdges   refs `json:"inputDatasetEdges,omitzero"`
	ReadFields  refs `json:"inputDatasetFields,omitzero"`
	Writes      refs `json:"outputDatasets,omitzero"`
	WriteEdges  refs `json:"outputDatasetEdges,omitzero"`
	After       refs `json:"inputDatajobs,omitzero"`
	AfterEdges  refs `json:"inputDatajobEdges,omitzero"`
	Owners      refs `json:"owners,omitzero"`
	Tags        refs `json:"tags,omitzero"`
	Terms       refs `json:"terms,omitzero"`
	Domains     refs `json:"domains,omitzero"`
	DomainLinks refs `json:"domainAssociations,omitzero"`
	Groups      refs `json:"groups,omitzero"`
}

// lists gives an aspect's lists of URNs by their names in JSON.
func (a *aspect) lists() map[string]*refs {
	return map[string]*refs{
		"upstreams": &a.Upstreams, "inputs": &a.Inputs, "inputEdges": &a.InputEdges, "charts": &a.Charts, "chartEdges": &a.ChartEdges,
		"datasets": &a.Datasets, "datasetEdges": &a.DataEdges, "dashboards": &a.Dashboards,
		"inputDatasets": &a.Reads, "inputDatasetEdges": &a.ReadEdges, "inputDatasetFields": &a.ReadFields,
		"outputDatasets": &a.Writes, "outputDatasetEdges": &a.WriteEdges, "inputDatajobs": &a.After, "inputDatajobEdges": &a.AfterEdges,
		"owners": &a.Owners, "tags": &a.Tags, "terms": &a.Terms, "domains": &a.Domains, "domainAssociations": &a.DomainLinks, "groups": &a.Groups,
	}
}

// field is a column of a schema or, if it has a URN, one that a chart shows.
type field struct {
	Path        string `json:"fieldPath,omitzero"`
	Type        string `json:"nativeDataType,omitzero"`
	Description string `json:"description,omitzero"`
	Nullable    bool   `json:"nullable,omitzero"`
	URN         string `json:"schemaFieldUrn,omitzero"`
	Tags        struct {
		Tags refs `json:"tags,omitzero"`
	} `json:"globalTags,omitzero"`
	Terms struct {
		Terms refs `json:"terms,omitzero"`
	} `json:"glossaryTerms,omitzero"`
}

type foreignKey struct {
	From    []string `json:"sourceFields"`
	To      []string `json:"foreignFields"`
	Dataset string   `json:"foreignDataset"`
}

// flow says that some columns are made from others.
type flow struct {
	From []string `json:"upstreams"`
	To   []string `json:"downstreams"`
}

// ref is a URN, which a list may hold by itself or in an object.
type ref string

type refs []ref

func (r *ref) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return json.UnmarshalDecode(d, (*string)(r))
	}
	var held struct {
		String      string `json:"string"`
		URN         string `json:"urn"`
		Dataset     string `json:"dataset"`
		Destination string `json:"destinationUrn"`
		Owner       string `json:"owner"`
		Tag         string `json:"tag"`
		Domain      string `json:"domain"`
	}
	err := json.UnmarshalDecode(d, &held)
	*r = ref(cmp.Or(held.String, held.URN, held.Dataset, held.Destination, held.Owner, held.Tag, held.Domain))
	return err
}

// asset is the aspects of one entity, by name.
type asset map[string]*aspect

func (a *asset) apply(c change) {
	if *a == nil || c.name == "" {
		*a = asset{}
	}
	switch {
	case c.value != nil:
		(*a)[c.name] = c.value
	case c.patch == nil:
		delete(*a, c.name)
	default:
		(*a)[c.name] = cmp.Or((*a)[c.name], new(aspect))
		for _, e := range c.patch {
			e((*a)[c.name])
		}
	}
}

// edit is one operation of a patch.
type edit func(*aspect)

var unescapeStep = strings.NewReplacer("~1", "/", "~0", "~")

// readPatch reads DataHub's form of JSON Patch, whose paths name an item of a list by its URN and not its index.
func readPatch(text jsontext.Value) ([]edit, error) {
	var envelope struct {
		Patch []struct {
			Op    string         `json:"op"`
			Path  string         `json:"path"`
			Value jsontext.Value `json:"value"`
		} `json:"patch"`
	}
	var into any = &envelope
	if text.Kind() == '[' {
		into = &envelope.Patch
	}
	if err := json.Unmarshal(text, into, lenient); err != nil {
		return nil, err
	}
	edits := []edit{}
	for _, op := range envelope.Patch {
		steps := strings.Split(strings.TrimPrefix(op.Path, "/"), "/")
		for i, step := range steps {
			steps[i] = unescapeStep.Replace(step)
		}
		if op.Op != "add" && op.Op != "replace" && op.Op != "remove" {
			return nil, fmt.Errorf("its patch has the operation %.40q, want add or remove", op.Op)
		}
		e, err := newEdit(steps, op.Value, op.Op != "remove")
		if err != nil {
			return nil, err
		}
		edits = append(edits, e)
	}
	return edits, nil
}

func newEdit(steps []string, value jsontext.Value, adding bool) (edit, error) {
	if len(steps) == 1 {
		if !adding || value == nil {
			value = jsontext.Value("null")
		}
		member, err := json.Marshal(map[string]jsontext.Value{steps[0]: value}, lenient)
		if err == nil {
			err = json.Unmarshal(member, new(aspect), lenient)
		}
		return func(a *aspect) { _ = json.Unmarshal(member, a, lenient) }, err // it has just been tried
	}
	// Other steps, such as an owner's role, tell apart what is one item here.
	var item ref
	if i := slices.IndexFunc(steps[1:], func(step string) bool { return strings.HasPrefix(step, "urn:li:") }); i >= 0 {
		item = ref(steps[i+1])
	}
	if _, isList := new(aspect).lists()[steps[0]]; adding && isList && json.Unmarshal(value, &item, lenient) != nil {
		return nil, fmt.Errorf("its patch adds to %.40s what is no URN", steps[0])
	}
	set := func(list *refs) {
		*list = slices.DeleteFunc(*list, func(r ref) bool { return r == item || slices.Contains(steps, string(r)) })
		if adding {
			*list = append(*list, item)
		}
	}
	return func(a *aspect) {
		switch list := a.lists()[steps[0]]; {
		case list != nil:
			set(list)
		case steps[0] == "fineGrainedLineages" && len(steps) >= 4: // operation, downstream, perhaps a query, and upstream
			a.setFlow(steps[len(steps)-1], steps[2], adding)
		case steps[0] == "editableSchemaFieldInfo" && len(steps) >= 5:
			i := slices.IndexFunc(a.Edited, func(f field) bool { return f.Path == steps[1] })
			if i < 0 {
				i, a.Edited = len(a.Edited), append(a.Edited, field{Path: steps[1]})
			}
			if steps[3] == "tags" {
				set(&a.Edited[i].Tags.Tags)
			} else {
				set(&a.Edited[i].Terms.Terms)
			}
		}
	}, nil
}

func (a *aspect) setFlow(from, to string, adding bool) {
	for i, f := range a.Flows {
		if slices.Contains(f.To, to) {
			a.Flows[i].From = slices.DeleteFunc(slices.Clone(f.From), func(urn string) bool { return urn == from })
		}
	}
	if a.Flows = slices.DeleteFunc(a.Flows, func(f flow) bool { return len(f.From) == 0 }); adding {
		a.Flows = append(a.Flows, flow{[]string{from}, []string{to}})
	}
}
