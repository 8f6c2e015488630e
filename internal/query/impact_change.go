package query

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/internal/backend/toolschema"
	"github.com/sextant/sextant/internal/describe"
	"github.com/sextant/sextant/internal/impact"
	"github.com/sextant/sextant/internal/text/md"
)

// oneChange narrows an impact answer to what one change does.
type oneChange struct {
	title  string // such as "removing `path` from"
	spared []graph.ID
}

var (
	changeVerbs = map[string]string{
		"remove": "removing", "removed": "removing", "drop": "removing", "delete": "removing", "rename": "renaming", "renamed": "renaming",
		"require": "requiring", "required": "requiring", "mandatory": "requiring",
	}
	changeFiller = []string{"make", "the", "a", "parameter", "param", "argument", "column", "field", "it"}
)

// parseChange reads "remove NAME", "rename NAME to NEW" or "require NAME", as
// loosely as people and models write them. The name is empty if none is given.
func parseChange(text string) (verb, name string, err error) {
	words := strings.FieldsFunc(strings.NewReplacer("->", " to ", "→", " to ").Replace(text), func(r rune) bool { return strings.ContainsRune(" \t:=`'\"", r) })
	if len(words) > 0 { // remove_parameter, make-required
		parts := strings.FieldsFunc(words[0], func(r rune) bool { return r == '_' || r == '-' })
		if len(parts) > 1 && (changeVerbs[strings.ToLower(parts[0])] != "" || strings.EqualFold(parts[0], "make")) {
			words = append(parts, words[1:]...)
		}
	}
	at := slices.IndexFunc(words, func(word string) bool { return changeVerbs[strings.ToLower(word)] != "" })
	if at >= 0 {
		verb, words = changeVerbs[strings.ToLower(words[at])], slices.Delete(words, at, at+1)
	}
	if n := len(words); verb == "renaming" && n >= 2 && strings.EqualFold(words[n-2], "to") {
		words = words[:n-2] // the new name changes nothing
	}
	// The last word may be a name that looks like filler, as a parameter called "column" does.
	for len(words) > 1 && slices.Contains(changeFiller, strings.ToLower(words[0])) {
		words = words[1:]
	}
	if len(words) == 2 && (verb == "renaming" || slices.Contains(changeFiller, strings.ToLower(words[1]))) {
		words = words[:1]
	}
	if verb == "" || len(words) > 1 {
		return "", "", fail(InvalidArgument, "change is %s, and must be `remove NAME`, `rename NAME` or `require NAME`", quoted(text))
	}
	return verb, strings.Join(words, ""), nil
}

// askChange answers impact for one change to an entity, or to one of its columns or parameters.
func askChange(c *call) (result, error) {
	verb, name, err := parseChange(c.args.text("change"))
	if err != nil {
		return nil, err
	}
	if c.args.text("to") != "" || c.args.text("direction") == "upstream" {
		return nil, fail(InvalidArgument, "change asks what lies downstream, so it goes with neither to nor direction=upstream")
	}
	id, err := c.resolve(c.args.text("urn"))
	if whole, part, ok := strings.Cut(c.args.text("urn"), "#"); ok && err != nil { // tool#parameter
		if owner, wholeErr := c.resolve(whole); wholeErr == nil && c.takesParameters(owner) {
			id, name, err = owner, part, nil
		}
	}
	ref, r := c.args.text("urn"), impactResult{}
	if err == nil {
		r, err = c.impactOfChange(id, verb, name, c.args.integer("depth"))
		if ref += "#" + name; err != nil && c.takesParameters(id) {
			return nil, err
		}
	} else if name != "" && !strings.EqualFold(name, impact.LastName(ref)) && !slices.Contains(changeFiller, name) {
		if mistake, ok := errors.AsType[*Error](err); !ok || mistake.Code != NotFound {
			return nil, err
		}
		ref += "#" + name
	}
	if err != nil {
		return c.askAboutName(ref, err, func(id graph.ID) *impact.Reach {
			if c.Type(id) == graph.KindColumn {
				return c.OneChange(id, impact.ColumnUsers(c.Graph, id, nil), c.args.integer("depth"))
			}
			return c.OneChange(id, impact.Users(c.Graph, id), c.args.integer("depth"))
		})
	}
	c.noteChangedFiles(r.id)
	return r, nil
}

// impactOfChange finds what one change, as [parseChange] reads it, reaches within some steps.
func (c *call) impactOfChange(id graph.ID, verb, name string, depth int) (impactResult, error) {
	change := &oneChange{title: verb}
	id, uses, err := c.usesOf(id, name, change)
	if err != nil {
		return impactResult{}, err
	}
	r := c.impactOf(id, c.OneChange(id, uses, depth))
	r.change = change
	err = r.investigate()
	return r, err
}

func (v view) takesParameters(id graph.ID) bool {
	return v.Type(id) == graph.KindTool || v.Type(id) == graph.KindOperation
}

// usesOf finds the subject of a change, which may be a column of the entity, and those who rely on it.
func (c *call) usesOf(id graph.ID, name string, change *oneChange) (subject graph.ID, uses []impact.Use, err error) {
	required := change.title == "requiring"
	switch {
	case c.takesParameters(id) && name != "":
		if name, err = c.parameter(id, name, required); err != nil {
			return id, nil, err
		}
		change.title += " the parameter " + quoted(name) + " of"
		uses, change.spared = impact.ParameterUsers(c.Graph, id, name, required)
		return id, uses, nil
	case required:
		return id, nil, fail(InvalidArgument, "only a parameter of a tool or operation can become required; name both, as in change=\"require limit\"")
	case c.Type(id) == graph.KindColumn:
		if name != "" && !strings.EqualFold(name, c.Entity(id).Name) && !slices.Contains(changeFiller, name) && change.title != "renaming" {
			return id, nil, fail(InvalidArgument, "urn is the column %s, but change names %s", c.Code(id), quoted(name))
		}
	case name == "":
		return id, impact.Users(c.Graph, id), nil
	default:
		if id, err = c.resolveColumn(c.Entity(id).URN, name); err != nil {
			return id, nil, err
		}
	}
	return id, impact.ColumnUsers(c.Graph, id, nil), nil
}

// parameter returns a parameter's name as its tool or operation spells it.
func (c *call) parameter(id graph.ID, name string, required bool) (string, error) {
	p := c.Entity(id).Properties
	schema := toolschema.Parse(p.Get(graph.KeyInputSchema))
	names := append(p.List(graph.KeyParameters), p.List(graph.KeyBody)...)
	for _, property := range schema.Properties {
		names = append(names, property.Name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	switch {
	case i >= 0 && required && schema.Requires(names[i]):
		c.note("%s is required already.", quoted(names[i]))
		fallthrough
	case i >= 0:
		return names[i], nil
	case required || c.Type(id) == graph.KindOperation || c.Placeholder(id): // an operation's body may lie in a named schema
		c.note("%s is not among its known parameters.", quoted(name))
		return name, nil
	}
	for i := range names {
		names[i] = quoted(names[i])
	}
	return "", fail(NotFound, "No such entity: %s has no parameter %s. It has: %s", c.Code(id), quoted(name), cmp.Or(md.List(names, c.fewInError()), "none"))
}

var relianceTitles = map[impact.Reliance]string{impact.Direct: "Would break", impact.Possible: "May break", impact.Indirect: "Affected in turn"}

// verdict counts the entities by how surely the change breaks them.
func (r impactResult) verdict() string {
	counts := map[impact.Reliance]int{}
	for _, id := range r.affected {
		counts[r.reach.Use(id).Reliance]++
	}
	may := md.Number(counts[impact.Possible])
	if len(r.files) > 0 {
		may = strings.TrimPrefix(may+" and ", "0 and ") + md.Count(len(r.files), "file")
	}
	text := fmt.Sprintf("Would break: %s. May break: %s. Affected in turn: %s.", md.Number(counts[impact.Direct]), may, md.Number(counts[impact.Indirect]))
	if n := len(r.change.spared); n > 0 {
		text += " Spared, going by the arguments that they pass: " + md.Number(n) + "."
	}
	return text
}

func (r impactResult) changeLine(id graph.ID, label func(graph.ID) string) string {
	use := r.reach.Use(id)
	line := "- " + r.Mention(id, use.Reason)
	if sites := r.usedAt(id); sites != "" {
		line += sites
	} else if path := r.Entity(id).Properties.Get(graph.KeyPath); path != "" && use.Reliance != impact.Indirect && r.Entity(id).Source == graph.SourceDBT { // the file to edit
		line += " in " + md.Code(md.Clip(path, describe.BriefBytes))
	}
	if len(r.reach.Path(id)) > 0 {
		line += " via " + joinPath(r.reach.Path(id), label)
	}
	return line
}
