package dbt

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"regexp"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// rendering is the Jinja context that dbt gives a node, and what the node has asked of it.
type rendering struct {
	jinja.Renderer
	*codebase
	pkg  *settings
	node *node // nil for YAML
	// project is set for the second rendering, when the tables that the node reads are known. Jinja sees that as execute.
	project     *project
	incremental bool
	configured  bool // so that config() changes nothing more

	references         []reference
	metrics            []string
	used               []macroUse
	askedIfIncremental bool
	nodeGraph          *jinja.Dict // once it has been asked for
	variable           bool        // the result depends on a variable, or on another table's columns
}

func (c *codebase) rendering(pkg *settings, n *node) *rendering {
	r := &rendering{codebase: c, pkg: pkg, node: n}
	r.Global = r.global
	return r
}

// run renders the node's code.
func (r *rendering) run() (string, error) {
	switch code := r.node.code; {
	case code.arguments != nil:
		return r.runTest()
	case code.block != nil:
		return r.RenderBlock(code.block)
	case r.node.Language == "python":
		return "", nil
	case code.file.err != nil:
		return "", code.file.err
	case code.file.template != nil:
		return r.Render(code.file.template)
	}
	t, err := jinja.Parse(r.node.RawCode)
	if err != nil {
		return "", err
	}
	return r.Render(t)
}

// evaluate renders a string of YAML. One that is not Jinja after all stays as it is.
func (r *rendering) evaluate(text string) jinja.Value {
	if !jinja.HasTags(text) {
		return text
	}
	t, err := jinja.Parse(strings.TrimSuffix(text, "\n"))
	if err != nil {
		return text
	}
	v, err := r.Evaluate(t)
	if err != nil {
		return r.Unknown("a value that reaches a limit")
	}
	return v
}

// object is a Jinja value whose attributes are worked out when they are asked for. One that is nil is absent.
type object func(name string) jinja.Value

func (o object) Attr(name string) (jinja.Value, bool) {
	v := o(name)
	return v, v != nil
}

// callable is an object that can also be called.
type callable struct {
	object
	jinja.Func
}

func constant(v jinja.Value) jinja.Func { return func(jinja.Args) jinja.Value { return v } }

func (r *rendering) global(name string, running *jinja.Macro) (jinja.Value, bool) {
	in := r.macros[running]
	if m := r.findMacro(name, r.pkg, in); m != nil && (in == nil || in.Name != name || r.builtin(name, in) == nil) {
		return r.use(m, in), true
	} else if v := r.builtin(name, in); v != nil {
		return v, true
	} else if pkg := r.namespace(name); pkg != nil {
		return object(func(member string) jinja.Value {
			if m := r.member(pkg, member); m != nil {
				return r.use(m, in)
			} else if v := r.builtin(member, in); v != nil && name == "dbt" {
				return v
			}
			return jinja.Undefined{Name: name + "." + member}
		}), true
	}
	return nil, false
}

// builtin returns a member of dbt's context that is not a macro, or nil.
func (r *rendering) builtin(name string, in *macro) jinja.Value {
	switch name {
	case "ref", "source":
		return jinja.Func(func(a jinja.Args) jinja.Value { return r.relationFor(referenceOf(name, a, r.Line())) })
	case "metric":
		return jinja.Func(func(a jinja.Args) jinja.Value {
			r.metrics = append(r.metrics, a.Text(max(0, len(a.List)-1), ""))
			return r.metrics[len(r.metrics)-1]
		})
	case "var":
		return callable{Func: r.variableValue, object: func(string) jinja.Value {
			return jinja.Func(func(a jinja.Args) jinja.Value { return r.findVariable(a.Text(0, "var_name")) != nil }) // has_var
		}}
	case "env_var":
		return jinja.Func(r.environment)
	case "doc":
		return jinja.Func(r.doc)
	case "config":
		return callable{r.configMember, r.configure}
	case "execute":
		return r.project != nil
	case "is_incremental":
		r.askedIfIncremental = true
		return constant(r.incremental && r.node != nil && r.node.code.config.Get("materialized") == "incremental")
	case "this", "model", "schema", "database":
		return r.ownNode(name)
	case "target":
		return r.target.value(r)
	case "adapter":
		return object(func(member string) jinja.Value { return r.adapter(member, in) })
	case "api":
		return r.api()
	case "builtins":
		return object(func(member string) jinja.Value { return r.builtin(member, in) })
	case "context":
		return r.context(in)
	case "modules":
		return object(r.module)
	case "flags":
		return jinja.NewDict("WHICH", "compile", "FULL_REFRESH", false, "STORE_FAILURES", false, "EMPTY", false)
	case "graph":
		return r.graph()
	case "project_name":
		return r.root.name
	case "log", "print", "debug", "statement", "store_result", "set_sql_header":
		return constant("")
	case "exceptions":
		return object(r.exception)
	case "render":
		return jinja.Func(func(a jinja.Args) jinja.Value { return r.evaluate(a.Text(0, "string")) })
	case "local_md5":
		return jinja.Func(func(a jinja.Args) jinja.Value { return fmt.Sprintf("%x", md5.Sum([]byte(a.Text(0, "value")))) })
	case "fromjson", "fromyaml":
		return jinja.Func(func(a jinja.Args) jinja.Value {
			if doc, err := tree.ParseAsPython([]byte(a.Text(0, "string"))); err == nil {
				return written(doc)
			}
			return a.Get(1, "default", nil)
		})
	case "run_query", "load_result", "run_started_at", "invocation_id", "invocation_args_dict", "selected_resources", "dbt_version", "results", "schemas":
		return r.Unknown(name)
	}
	return nil
}

// context is the mapping through which macros look each other up by name.
func (r *rendering) context(in *macro) object {
	get := func(name string) jinja.Value {
		v, _ := r.global(name, nil)
		return v
	}
	return func(name string) jinja.Value {
		if name == "get" {
			return jinja.Func(func(a jinja.Args) jinja.Value {
				if v := get(a.Text(0, "")); v != nil {
					return v
				}
				return a.Get(1, "", nil)
			})
		} else if m := r.findMacro(name, r.pkg, in); m != nil {
			return r.use(m, in)
		}
		return get(name)
	}
}

func (r *rendering) findVariable(name string) *tree.Node {
	own, root := r.pkg.doc.Get("vars"), r.root.doc.Get("vars")
	return cmp.Or(root.Get(r.pkg.name, name), root.Get(name), own.Get(r.pkg.name, name), own.Get(name))
}

func (r *rendering) variableValue(a jinja.Args) jinja.Value {
	name := a.Text(0, "name")
	r.variable = true
	if found := r.findVariable(name); found.Is(tree.String) {
		return r.evaluate(found.Value)
	} else if found != nil {
		return written(found)
	}
	return r.fallback(a, "the variable "+name)
}

// environment is env_var. It gives the default, since the real environment may hold secrets and is not the warehouse's.
func (r *rendering) environment(a jinja.Args) jinja.Value {
	return r.fallback(a, "the environment variable "+a.Text(0, "var"))
}

func (r *rendering) fallback(a jinja.Args, what string) jinja.Value {
	if _, named := a.Named.Lookup("default"); named || len(a.List) > 1 {
		return a.Get(1, "default", nil)
	}
	return r.Unknown(what)
}

func (r *rendering) doc(a jinja.Args) jinja.Value {
	name := a.Text(0, "")
	if len(a.List) > 1 {
		name += "." + a.Text(1, "")
	}
	if text := cmp.Or(r.docs[r.pkg.name+"."+name], r.docs[name]); text != "" {
		return text
	}
	return r.Unknown("doc")
}

func (r *rendering) configure(a jinja.Args) jinja.Value {
	if r.node != nil && r.project == nil && !r.configured {
		given, _ := a.Get(0, "", nil).(*jinja.Dict)
		mergeConfig(r.node.code.config, given.With(a.Named))
	}
	return ""
}

func (r *rendering) configMember(name string) jinja.Value {
	config := r.configOfNode(r.node)
	if strings.HasPrefix(name, "meta_") {
		config, _ = config.Get("meta").(*jinja.Dict)
	} else if name != "get" && name != "require" {
		return config.Get(name)
	}
	return jinja.Func(func(a jinja.Args) jinja.Value {
		if v := config.Get(a.Text(0, "name")); v != nil {
			return v
		}
		return a.Get(1, "default", nil)
	})
}

func (r *rendering) ownNode(name string) jinja.Value {
	switch n := r.node; {
	case n == nil:
		return nil
	case name == "this":
		return r.relationOf(n)
	case name == "schema":
		return cmp.Or(n.Schema, r.target.schema)
	case name == "database":
		return cmp.Or(n.Database, r.target.database)
	}
	return r.nodeValue(r.node)
}

// exception lets rendering go on where dbt would stop, since the cause may be only something that is not known here.
func (r *rendering) exception(name string) jinja.Value {
	return jinja.Func(func(jinja.Args) jinja.Value {
		if name != "warn" && r.project != nil {
			r.Guess(r.Unknown("exceptions." + name))
		}
		return ""
	})
}

var groupNumber = regexp.MustCompile(`\\(\d)`)

// module gives Python's re. The others tell the time, which would make every reading differ.
func (r *rendering) module(name string) jinja.Value {
	if name != "re" {
		return r.Unknown("modules." + name)
	}
	return object(func(function string) jinja.Value {
		return jinja.Func(func(a jinja.Args) jinja.Value {
			pattern, subject := a.Text(0, "pattern"), a.Text(1, "string")
			if function == "match" {
				pattern = "^(?:" + pattern + ")"
			}
			re, err := regexp.Compile(pattern)
			r.Spend(len(pattern) * (len(subject) + len(a.Text(2, "string"))))
			switch {
			case err != nil || hasMark(pattern+subject):
			case function == "sub":
				return re.ReplaceAllString(a.Text(2, "string"), groupNumber.ReplaceAllString(strings.ReplaceAll(subject, "$", "$$"), "$${$1}"))
			case function == "findall" && re.NumSubexp() == 0:
				return jinja.NewList(re.FindAllString(subject, -1)...)
			case (function == "match" || function == "search") && len(a.List) == 2:
				groups := re.FindStringSubmatch(subject)
				if groups == nil {
					return nil
				}
				return jinja.NewDict("group", jinja.Func(func(a jinja.Args) jinja.Value {
					i, _ := a.Get(0, "", 0).(int)
					return groups[max(0, min(i, len(groups)-1))]
				}))
			}
			return r.Unknown("modules.re." + function)
		})
	})
}
