package dbt

import (
	"iter"
	"strconv"
	"strings"

	"github.com/sextant/sextant/ingest/internal/jinja"
	"github.com/sextant/sextant/ingest/internal/tree"
)

// entry is a value in one of the project's YAML files.
type entry struct {
	*tree.Node
	file *sourceFile
}

func (e entry) get(keys ...string) entry { return entry{e.Get(keys...), e.file} }

func (e entry) items(key string) (all []entry) {
	for _, item := range e.Get(key).Items() {
		all = append(all, entry{item, e.file})
	}
	return all
}

// entries yields the named items of a section, such as sources, of every YAML file.
func (c *codebase) entries(section string) iter.Seq2[string, entry] {
	return func(yield func(string, entry) bool) {
		for _, f := range c.files {
			for _, e := range (entry{f.doc, f}).items(section) {
				if name := c.text(e.get("name")); name != "" && !yield(name, e) {
					return
				}
			}
		}
	}
}

// valueOf returns YAML as Python would hold it, with each string passed through a function.
func valueOf(n *tree.Node, text func(string) jinja.Value) jinja.Value {
	switch {
	case n.Is(tree.String):
		return text(n.Value)
	case n.Is(tree.List):
		l := &jinja.List{}
		for _, item := range n.Values {
			l.Items = append(l.Items, valueOf(item, text))
		}
		return l
	case n.Is(tree.Map):
		d := &jinja.Dict{}
		for key, member := range n.Members() {
			d.Set(key, valueOf(member, text))
		}
		return d
	case !n.Is(tree.Literal):
		return nil
	}
	if i, err := strconv.Atoi(n.Value); err == nil {
		return i
	} else if f, err := strconv.ParseFloat(n.Value, 64); err == nil {
		return f
	} else if b, err := strconv.ParseBool(n.Value); err == nil {
		return b
	}
	return n.Value
}

// written returns YAML with its Jinja as it is.
func written(n *tree.Node) jinja.Value { return valueOf(n, func(s string) jinja.Value { return s }) }

// render renders a string of a package's YAML. One that cannot be rendered stays as it is.
func (c *codebase) render(pkg *settings, text string) jinja.Value {
	if !jinja.HasTags(text) {
		return text
	}
	return c.rendering(pkg, nil).evaluate(text)
}

func (c *codebase) value(e entry) jinja.Value {
	if e.Node == nil {
		return nil
	}
	return valueOf(e.Node, func(s string) jinja.Value { return c.render(e.file.pkg, s) })
}

func (c *codebase) dict(e entry) *jinja.Dict {
	d, _ := c.value(e).(*jinja.Dict)
	return d
}

// text renders a scalar, and returns "" if it is absent or not known.
func (c *codebase) text(e entry) string {
	if !e.Is(tree.String) {
		return e.Text()
	}
	return known(c.value(e))
}

// description renders a scalar, and keeps it as it was written if that fails.
func (c *codebase) description(e entry) string {
	if text := c.text(e.get("description")); text != "" {
		return text
	}
	return e.Get("description").Text()
}

// known returns a value as text, or "" if it is absent or not known.
func known(v jinja.Value) string {
	if text := strings.TrimSpace(jinja.Text(v)); v != nil && !hasMark(text) {
		return text
	}
	return ""
}

func looseOf(v jinja.Value) (l loose) {
	if v != nil {
		_ = l.UnmarshalJSON([]byte(jinja.JSON(v))) // it never fails
	}
	return l
}

func itemsOf(v jinja.Value) []jinja.Value {
	if l, ok := v.(*jinja.List); ok {
		return l.Items
	} else if v != nil {
		return []jinja.Value{v}
	}
	return nil
}
