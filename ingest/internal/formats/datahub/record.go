package datahub

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// record is a change proposal (MCP), which holds one aspect, or a change event (MCE), which holds several.
type record struct {
	URN        string `json:"entityUrn"`
	ChangeType string `json:"changeType"`
	AspectName string `json:"aspectName"`
	Aspect     struct {
		JSON  jsontext.Value `json:"json"`
		Value string         `json:"value"` // JSON in a string
	} `json:"aspect"`
	Snapshot snapshot `json:"proposedSnapshot"`
	// Resource is set in the oldest form of usage statistics.
	Resource string `json:"resource"`
}

// snapshot and each of its aspects are objects with one member, named after a Java class.
type snapshot map[string]struct {
	URN     string                      `json:"urn"`
	Aspects []map[string]jsontext.Value `json:"aspects"`
}

// change is what a record does to one aspect of an entity. With no value and no patch it deletes the aspect, and with no name all of them.
type change struct {
	urn, name string
	unused    bool
	value     *aspect
	patch     []edit
}

func (r record) changes() (all []change, err error) {
	for _, s := range r.Snapshot {
		for _, member := range s.Aspects {
			for class, text := range member {
				name := class[strings.LastIndexByte(class, '.')+1:]
				if name != "" {
					name = strings.ToLower(name[:1]) + name[1:]
				}
				c, err := newChange(s.URN, name, "UPSERT", text)
				if err != nil {
					return nil, err
				}
				all = append(all, c)
			}
		}
	}
	switch {
	case r.Snapshot != nil:
		return all, nil
	case r.Resource != "":
		return []change{{name: "usageStats", unused: true}}, nil
	case r.URN == "":
		return nil, errors.New(`a record has neither "entityUrn" nor "proposedSnapshot"`)
	case r.Aspect.JSON == nil:
		r.Aspect.JSON = jsontext.Value(r.Aspect.Value)
	}
	c, err := newChange(r.URN, r.AspectName, r.ChangeType, r.Aspect.JSON)
	return []change{c}, err
}

func newChange(urn, name, changeType string, text jsontext.Value) (c change, err error) {
	c = change{urn: urn, name: name}
	kind, _, ok := splitURN(urn)
	switch {
	case !ok || isKept(kind) && identify(urn).urn == "":
		return c, fmt.Errorf("found the URN %.200q, want one such as urn:li:dataset:(urn:li:dataPlatform:postgres,shop.public.orders,PROD)", urn)
	case len(name) > 100 || strings.ContainsFunc(name, unicode.IsControl) || name == "" && changeType != "DELETE":
		return c, fmt.Errorf("%.200s has the aspectName %.100q, want one such as schemaMetadata", urn, name)
	case changeType == "DELETE" && (name == "" || name == kind+"Key"):
		c.name = ""
		if !isKept(kind) {
			c.name, c.unused = kind+"Key", true
		}
	case !isKept(kind) || !usedAspects[name] && name != kind+"Key":
		c.unused = true
	case changeType == "DELETE":
	case changeType == "PATCH":
		c.patch, err = readPatch(text)
	case strings.Contains(" UPSERT CREATE CREATE_ENTITY UPDATE RESTATE ", " "+changeType+" ") || changeType == "":
		c.value = new(aspect)
		err = json.Unmarshal(text, c.value, lenient)
	default:
		return c, fmt.Errorf("%.200s has the changeType %.40q, want UPSERT, PATCH or DELETE", urn, changeType)
	}
	if err != nil {
		return c, fmt.Errorf("the aspect %s of %.200s: %w", name, urn, plain(err))
	}
	return c, nil
}
