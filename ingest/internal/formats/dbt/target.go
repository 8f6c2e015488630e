package dbt

import (
	"cmp"
	"encoding/json"
	"path"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/tree"
	"github.com/sextant/sextant/internal/sql/sqlparse"
)

const (
	profilesFile = "profiles.yml"
	placesKey    = "dbt_places"
)

// target is the warehouse that a project is read for.
type target struct {
	name, kind, database, schema string
	dialect                      sqlparse.Dialect
	// assumed is set if nothing tells the schema, for which the project's name then stands.
	assumed bool
	places  places
}

// places is where a manifest put the tables. It is stored, so that they keep their names when the manifest is gone.
type places struct {
	// Profile is what profiles.yml said then, if it was at hand. Another profile makes these void.
	Profile string `json:"profile,omitempty"`
	Adapter string `json:"adapter"`
	// Schemas has a database and a schema for each custom pair of them, and for each source.
	Schemas map[string][2]string `json:"schemas"`
}

func placeKey(n *node) string {
	if n.Kind == "source" {
		return n.Package + "." + n.SourceName
	}
	return string(n.Config.Database) + "|" + string(n.Config.Schema)
}

func placesOf(m *manifest) places {
	p, varies := places{Adapter: m.Metadata.Adapter, Schemas: map[string][2]string{}}, map[string]bool{}
	for _, n := range m.Nodes {
		if key, place := placeKey(n), [2]string{n.Database, n.Schema}; n.isRelation() && !n.isStub() && n.Kind != "snapshot" {
			if first, ok := p.Schemas[key]; ok && first != place {
				varies[key] = true
			}
			p.Schemas[key] = place
		}
	}
	for key := range varies {
		delete(p.Schemas, key)
	}
	return p
}

func (p places) state() graph.State {
	text, _ := json.Marshal(p) // strings always marshal
	return graph.StateFor("", placesKey, string(text))
}

func (t target) value(r *rendering) object {
	return func(name string) jinja.Value {
		switch name {
		case "name", "target_name":
			return t.name
		case "type":
			return t.kind
		case "database", "dbname", "project", "catalog":
			return t.database
		case "schema", "dataset":
			return t.schema
		case "profile_name":
			return r.root.doc.Get("profile").Text()
		case "get":
			return jinja.Func(func(a jinja.Args) jinja.Value { return t.value(r)(a.Text(0, "")) })
		}
		return r.Unknown("target." + name)
	}
}

// readTarget works out the target from the project's profile, and from what a manifest says or once said.
func (c *codebase) readTarget() {
	t := &c.target
	c.readProfile()
	profile := t.kind + " " + t.database + " " + t.schema
	if t.places = placesOf(c.built); len(c.built.Nodes) == 0 {
		var was places
		if json.Unmarshal([]byte(c.in.Stored.OriginState(c.out.Origin, placesKey)), &was) == nil && cmp.Or(was.Profile, profile) == profile {
			t.places = was
		}
	}
	t.places.Profile, t.kind = profile, cmp.Or(t.places.Adapter, t.kind)
	if place, ok := t.places.Schemas["|"]; ok {
		t.database, t.schema = place[0], place[1]
	}
	for _, place := range t.places.Schemas {
		if t.database == "" && len(t.places.Schemas) == 1 {
			t.database = place[0]
		}
	}
	t.name, t.assumed, t.schema = cmp.Or(t.name, "prod"), t.schema == "", cmp.Or(t.schema, c.root.name)
	if t.dialect = sqlparse.DialectOf(t.kind); t.kind == "" {
		t.dialect = c.guessDialect()
	}
}

// readProfile reads the production target, or else the default one, of a profiles.yml that is kept with the project.
// It takes the names of the adapter, database and schema, and nothing else.
func (c *codebase) readProfile() {
	text := func(n *tree.Node) string { return known(c.render(c.root, n.Text())) }
	for _, dir := range []string{".", "profiles", "profile", ".dbt", "config", "..", "../profiles", "../.dbt"} {
		name := path.Join(c.root.dir, dir, profilesFile)
		file, err := readSource(c.in.FS, name)
		if err == nil || dir == "." {
			c.in.Watch(name)
		}
		doc, _ := tree.ParseAsPython([]byte(file)) // its error could quote a password
		profile := doc.Get(text(c.root.doc.Get("profile")))
		outputs := profile.Get("outputs")
		if !outputs.Is(tree.Map) {
			continue
		}
		for _, name := range append([]string{"prod", "production", "prd", text(profile.Get("target"))}, outputs.Keys...) {
			output := outputs.Get(name)
			if output == nil {
				continue
			}
			t := target{name: name, kind: text(output.Get("type")), schema: text(cmp.Or(output.Get("schema"), output.Get("dataset")))}
			t.database = text(cmp.Or(output.Get("database"), output.Get("dbname"), output.Get("project"), output.Get("catalog")))
			if t.kind == "duckdb" { // which names a database after its file
				file, _, _ := strings.Cut(path.Base(cmp.Or(text(output.Get("path")), ":memory:")), "?")
				file = strings.Trim(strings.TrimPrefix(file, "md:"), ":")
				t.database, t.schema = cmp.Or(t.database, strings.TrimSuffix(file, path.Ext(file))), cmp.Or(t.schema, "main")
			}
			c.target = t
			return
		}
	}
}

// guessDialect returns the dialect that most of the models show signs of.
func (c *codebase) guessDialect() (best sqlparse.Dialect) {
	const enough = 200
	votes := map[sqlparse.Dialect]int{}
	var models []*sourceFile
	for _, f := range c.files {
		if f.role == "model" && f.template != nil && !f.pkg.installed && len(models) < enough {
			models = append(models, f)
		}
	}
	guesses := make([]sqlparse.Dialect, len(models))
	inParallel(len(models), func(i int) { guesses[i] = sqlparse.Guess(models[i].text) })
	for _, d := range guesses {
		if d != sqlparse.Generic {
			if votes[d]++; votes[d] > votes[best] {
				best = d
			}
		}
	}
	return best
}

// place gives a model, seed or snapshot its database, schema and alias: those
// of the manifest while its config is the same, and else those that the project's macros make.
func (c *codebase) place(n *node) {
	config := n.code.config
	generate := func(part, fallback string) string {
		var custom jinja.Value
		if text := known(config.Get(part)); text != "" {
			custom = text
		}
		r := c.rendering(n.code.file.pkg, n)
		r.configured = true
		m := r.findMacro("generate_"+part+"_name", r.pkg, nil)
		name, _ := r.Call(r.use(m, nil), jinja.Args{List: []jinja.Value{custom, r.nodeValue(n)}}) // a limit leaves it undefined
		return cmp.Or(known(name), known(custom), fallback)
	}
	n.Database, n.Schema = generate("database", c.target.database), generate("schema", c.target.schema)
	n.Alias = generate("alias", n.Name)
	was := c.built.Nodes[n.id]
	switch place, ok := c.target.places.Schemas[placeKey(n)]; {
	case was != nil && (placeKey(was) == placeKey(n) || was.Unrendered == n.Unrendered && n.Unrendered.Schema+n.Unrendered.Database != ""):
		if n.Database, n.Schema = was.Database, was.Schema; string(was.Config.Alias) == known(config.Get("alias")) {
			n.Alias, n.RelationName = cmp.Or(was.Alias, n.Alias), was.RelationName
		}
	case ok:
		n.Database, n.Schema = place[0], place[1]
	default:
		n.code.assumed = c.target.assumed && strings.HasPrefix(n.Schema, c.target.schema)
	}
	n.Database, n.Schema = cmp.Or(known(config.Get("target_database")), n.Database), cmp.Or(known(config.Get("target_schema")), n.Schema)
	if was != nil && n.Kind == "snapshot" && config.Get("target_schema") != nil && was.wasBuiltFrom(n) {
		n.Database, n.Schema = was.Database, was.Schema
	}
}

// placeSource names a source's table. What its YAML leaves to the target or to Jinja is the manifest's to say.
func (c *codebase) placeSource(n *node, source, table entry) {
	built := [3]string{}
	if was := c.built.Nodes[n.id]; was != nil {
		built, n.RelationName = [3]string{was.Database, was.Schema, was.Identifier}, was.RelationName
	} else if place, ok := c.target.places.Schemas[placeKey(n)]; ok {
		built = [3]string{place[0], place[1]}
	}
	part := func(e entry, built, usual string) string {
		if jinja.HasTags(e.Text()) {
			return cmp.Or(built, c.text(e), usual)
		}
		return cmp.Or(e.Text(), usual)
	}
	either := func(a, b string) entry { return entry{cmp.Or(source.Get(a), source.Get(b)), source.file} }
	database, usual := either("database", "project"), cmp.Or(built[0], c.target.database)
	if database.Node != nil {
		usual = "" // if it is not known, it need not be the target's
	}
	n.Database, n.Schema = part(database, built[0], usual), part(either("schema", "dataset"), built[1], n.SourceName)
	n.Identifier = part(table.get("identifier"), built[2], n.Name)
}
