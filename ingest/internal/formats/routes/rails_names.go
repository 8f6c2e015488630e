package routes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sextant/sextant/ingest/internal/lex"
	"github.com/sextant/sextant/ingest/internal/naming"
	"github.com/sextant/sextant/internal/text/lazyregexp"
)

// railsNames is what Rails makes the name of a route's helper from, at some place in routes.rb.
type railsNames struct {
	// prefix is from the namespaces, scopes and resources around, and top from those outside any resource.
	prefix, top string
	// In the block of a resource: what one and all are called, and whether one is named under top alone.
	member, collection string
	shallow            bool
	// level is "resources" or "resource" directly in such a block, or else "member", "collection", "new" or "".
	level string
}

func underscored(words ...string) string {
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), "_")
}

// helper returns the name of the method that gives a route's path, or "" if there is none.
func helper(words ...string) string {
	name := strings.NewReplacer("/", "_", "-", "_").Replace(underscored(words...))
	if name == "" || name[0] >= '0' && name[0] <= '9' {
		return ""
	}
	return name + "_path"
}

func (n railsNames) under(as string) railsNames {
	if n.prefix = underscored(n.prefix, as); n.member == "" {
		n.top = n.prefix
	}
	return n
}

func (n railsNames) on(level string) railsNames {
	n.level = cmp.Or(level, n.level)
	return n
}

func (n railsNames) memberPrefix() string {
	if n.shallow {
		return n.top
	}
	return n.prefix
}

// nested returns the names of what lies under one member, if this is directly in the block of a resource.
func (n railsNames) nested() railsNames {
	if n.level == "resources" || n.level == "resource" {
		n.prefix, n.level = underscored(n.memberPrefix(), n.member), ""
	}
	return n
}

func (n railsNames) resource(name string, many, shallow bool) railsNames {
	n = n.nested()
	n.member, n.collection, n.shallow, n.level = name, name, shallow && many, "resource"
	if many {
		if n.member, n.level = naming.Singular(name), "resources"; n.member == name {
			n.collection += "_index"
		}
	}
	return n
}

// action names one of the seven routes of a resource, given what ends its path.
func (n railsNames) action(suffix string, ofAll bool) string {
	switch {
	case suffix == "new":
		return helper(suffix, n.prefix, n.member)
	case ofAll:
		return helper(n.prefix, n.collection)
	}
	return helper(suffix, n.memberPrefix(), n.member)
}

func (n railsNames) root(as string) string {
	if n.level == "resources" {
		return helper(n.prefix, n.collection, as)
	}
	return helper(n.prefix, as)
}

var plainPath = lazyregexp.New(`^[\w/-]+$`)

// route names a route that is written out. Without "as" it is named after its path, if that has no parameter.
func (n railsNames) route(as lex.Span, path string) string {
	own, given := as.Literal()
	switch {
	case given:
	case as.Len() > 0, !plainPath.MatchString(path) && n.member != "":
		return ""
	case !plainPath.MatchString(path): // it takes the name of its scope
	case n.level == "" || n.level == "resources" || !slices.Contains([]string{"index", "create", "new", "show", "update", "destroy"}, path):
		own = strings.Trim(path, "/")
	}
	switch n.level {
	case "collection":
		return helper(own, n.prefix, n.collection)
	case "new":
		return helper(own, "new", n.prefix, n.member)
	case "member", "resource":
		return helper(own, n.memberPrefix(), n.member)
	}
	return helper(n.nested().prefix, own)
}

// drawnNames returns the names in force where routes.rb draws this file.
func (f *file) drawnNames() railsNames {
	top, _, isDrawn := strings.Cut(f.notes.File, "config/routes/")
	if !isDrawn {
		return railsNames{}
	}
	f.in.Watch(top + "config/routes.rb")
	main := f.Open(top + "config/routes.rb")
	if main == nil {
		return railsNames{}
	}
	other := &file{in: f.in, Module: main, notes: notes{File: main.File}, drawnAs: map[string]string{}}
	other.rails(main.Tokens.Statements(), railsScope{})
	return railsNames{}.under(other.drawnAs[f.notes.File])
}
