package dbt

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant/sextant/graph"
	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// testConfigs are the keys that configure a test even if they stand among its arguments.
var testConfigs = strings.Fields("severity tags enabled where limit warn_if error_if fail_calc store_failures store_failures_as meta database schema alias")

// addGenericTests adds the tests that YAML puts on tables and their columns.
func (c *codebase) addGenericTests() {
	var all []*node
	for _, subject := range c.order {
		if subject.code == nil || subject.disabled || subject.entityType() != graph.KindTable {
			continue
		}
		add := func(holder entry, column string) {
			for _, e := range slices.Concat(holder.items("data_tests"), holder.items("tests")) {
				if n := c.genericTest(subject, column, e); n != nil {
					if tags := cmp.Or(holder.Get("config", "tags"), holder.Get("tags")); column != "" {
						n.Tags = looseOf(written(tags))
					}
					all = append(all, n)
				}
			}
		}
		p := subject.code.patch
		if p.version.Get("data_tests") != nil || p.version.Get("tests") != nil {
			add(p.version, "")
		} else {
			add(p.entry, "")
		}
		for _, column := range p.columns() {
			name := c.text(column.get("name"))
			if c.value(column.get("quote")) == true {
				name = c.quoted(name)
			}
			add(column, name)
		}
	}
	inParallel(len(all), func(i int) { c.parse(all[i]) })
	for _, n := range all {
		c.endConfig(n)
		c.add(n)
	}
}

// genericTest returns nil for an entry that names no test.
func (c *codebase) genericTest(subject *node, column string, e entry) *node {
	kind, body := cmp.Or(e.Get("test_name"), e.Node).Text(), e
	if kind == "" && len(e.Keys) == 1 {
		kind, body = e.Keys[0], entry{e.Values[0], e.file}
	} else if kind == "" {
		return nil
	}
	args, config := &jinja.Dict{}, &tree.Node{Kind: tree.Map}
	for key, member := range body.Members() {
		if slices.Contains(testConfigs, key) {
			config.Add(key, member)
		} else if given, ok := written(member).(*jinja.Dict); ok && key == "arguments" {
			args = args.With(given)
		} else if !slices.Contains([]string{"test_name", "name", "description", "config"}, key) {
			args.Set(key, written(member))
		}
	}
	if column != "" {
		args.Set("column_name", column)
	}
	table := reference{source: subject.SourceName, name: subject.Name, version: string(subject.Version), line: e.Line}
	call := table.String()
	if table.version != "" {
		call = strings.TrimSuffix(call, ")") + ", version='" + table.version + "')"
	}
	args.Set("model", "{{ get_where_subquery("+call+") }}")

	n := newNode("test", cmp.Or(c.text(body.get("name")), generatedName(kind, subject, args)), e.file, e.Line)
	namespace, name := cutNamespace(kind)
	n.id += "." + testHash(n.Name, jinja.NewDict("kwargs", args, "name", name, "namespace", cmp.Or(namespace, "None")))
	n.Test.Name, n.Test.Args, n.ColumnName, n.AttachedNode, n.Description = name, looseOf(args), column, subject.id, c.description(body)
	n.code.arguments, n.code.macro = args, strings.TrimPrefix(namespace+".test_"+name, ".")
	n.dependOn(subject.id, e.Line)
	c.beginConfig(n, body)
	mergeConfig(n.code.config, c.configOf(e.file.pkg, config, false))
	return n
}

func cutNamespace(name string) (namespace, rest string) {
	if namespace, rest, ok := strings.Cut(name, "."); ok {
		return namespace, rest
	}
	return "", name
}

var notInName = regexp.MustCompile(`[^0-9a-zA-Z_]+`)

// generatedName is the name that dbt gives a test, which run_results.json knows it by.
func generatedName(kind string, subject *node, args *jinja.Dict) string {
	namespace, name := cutNamespace(kind)
	table := subject.Name
	if subject.Kind == "source" {
		name, table = "source_"+name, subject.SourceName+"_"+table
	} else if subject.Version != "" {
		table += "_v" + string(subject.Version)
	}
	if namespace != "" {
		name = namespace + "_" + name
	}
	var parts []string
	for _, key := range sortedKeys(args) {
		values := []jinja.Value{args.Get(key)}
		switch v := values[0].(type) {
		case *jinja.List:
			values = v.Items
		case *jinja.Dict:
			values = nil
			for _, member := range v.All() {
				values = append(values, member)
			}
		}
		for _, v := range values {
			if key != "model" {
				parts = append(parts, notInName.ReplaceAllString(jinja.Text(v), "_"))
			}
		}
	}
	return name + "_" + table + "_" + strings.Join(parts, "__")
}

// testHash is the end of a generic test's unique_id.
func testHash(name string, metadata *jinja.Dict) string {
	return fmt.Sprintf("%x", md5.Sum([]byte(name+jinja.Repr(mapScalars(metadata, true, func(v jinja.Value) jinja.Value { return jinja.Text(v) })))))[22:]
}

func sortedKeys(d *jinja.Dict) (keys []string) {
	for key := range d.All() {
		keys = append(keys, jinja.Text(key))
	}
	slices.Sort(keys)
	return keys
}

// mapScalars copies a value from YAML with each scalar replaced, and perhaps with its keys sorted.
func mapScalars(v jinja.Value, sorted bool, replace func(jinja.Value) jinja.Value) jinja.Value {
	switch v := v.(type) {
	case *jinja.List:
		l := jinja.NewList(v.Items...)
		for i, item := range l.Items {
			l.Items[i] = mapScalars(item, sorted, replace)
		}
		return l
	case *jinja.Dict:
		d := &jinja.Dict{}
		if sorted {
			for _, key := range sortedKeys(v) {
				d.Set(key, nil)
			}
		}
		for key, member := range v.All() {
			d.Set(key, mapScalars(member, sorted, replace))
		}
		return d
	}
	return replace(v)
}

var bareCall = regexp.MustCompile(`^\s*(env_var|ref|var|source|doc)\s*\(.+\)\s*$`)

// runTest renders a generic test, by calling its macro with its arguments.
func (r *rendering) runTest() (string, error) {
	args := mapScalars(r.node.code.arguments, false, func(v jinja.Value) jinja.Value {
		text, ok := v.(string)
		if !ok {
			return v
		} else if bareCall.MatchString(text) {
			text = "{{ " + text + " }}"
		}
		return r.evaluate(text)
	}).(*jinja.Dict)
	m := r.findMacro(r.node.code.macro, r.pkg, nil)
	if m == nil {
		return r.Unknown(strings.Replace(r.node.code.macro, "test_", "", 1)).String(), nil
	}
	sql, err := r.Call(r.use(m, nil), jinja.Args{Named: args})
	return jinja.Text(sql), err
}
