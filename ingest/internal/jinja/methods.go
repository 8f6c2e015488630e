package jinja

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// stringMethod returns one of the methods of Python's str.
func (r *Renderer) stringMethod(s, name string) Func {
	return func(a Args) Value {
		r.reserve(len(s))
		arg := a.Text(0, "sep")
		if u, ok := a.unknown(); ok && name != "format" && name != "replace" {
			return u
		}
		all := func(is func(rune) bool) bool {
			return s != "" && !strings.ContainsFunc(s, func(c rune) bool { return !is(c) })
		}
		switch name {
		case "lower", "casefold":
			return strings.ToLower(s)
		case "upper":
			return strings.ToUpper(s)
		case "title":
			return title(s)
		case "capitalize":
			first := s[:len(s)-len(strings.TrimPrefix(s, string([]rune(s + " ")[0])))]
			return strings.ToUpper(first) + strings.ToLower(s[len(first):])
		case "strip", "lstrip", "rstrip":
			return strip(s, name, arg)
		case "startswith", "endswith":
			has, ends := strings.HasPrefix, []Value{arg}
			if name == "endswith" {
				has = strings.HasSuffix
			}
			if l, ok := a.Get(0, "", nil).(*List); ok {
				ends = r.items(l)
			}
			return slices.ContainsFunc(ends, func(end Value) bool { return has(s, Text(end)) })
		case "removeprefix":
			return strings.TrimPrefix(s, arg)
		case "removesuffix":
			return strings.TrimSuffix(s, arg)
		case "replace":
			r.reserve(len(s) + strings.Count(s, arg)*len(a.Text(1, "new")))
			return strings.Replace(s, arg, a.Text(1, "new"), a.number(2, "count", -1))
		case "split", "rsplit":
			return &List{Items: r.items(NewList(split(s, arg, a.number(1, "maxsplit", -1), name == "rsplit")...))}
		case "splitlines":
			return &List{Items: r.items(NewList(strings.Split(strings.TrimSuffix(s, "\n"), "\n")...))}
		case "partition":
			if before, after, found := strings.Cut(s, arg); found {
				return NewList(before, arg, after)
			}
			return NewList(s, "", "")
		case "join":
			return r.join(r.items(a.Get(0, "", nil)), s)
		case "format":
			return r.format(s, a)
		case "find", "index":
			return strings.Index(s, arg)
		case "rfind":
			return strings.LastIndex(s, arg)
		case "count":
			return strings.Count(s, arg)
		case "isdigit", "isnumeric", "isdecimal":
			return all(unicode.IsDigit)
		case "isalpha":
			return all(unicode.IsLetter)
		case "isalnum":
			return all(func(c rune) bool { return unicode.IsLetter(c) || unicode.IsDigit(c) })
		case "islower":
			return s == strings.ToLower(s) && s != strings.ToUpper(s)
		case "isupper":
			return s == strings.ToUpper(s) && s != strings.ToLower(s)
		case "zfill":
			return r.pad(s, "0", a.number(0, "", 0)) + s
		case "rjust":
			return r.pad(s, Text(a.Get(1, "", " ")), a.number(0, "", 0)) + s
		case "ljust":
			return s + r.pad(s, Text(a.Get(1, "", " ")), a.number(0, "", 0))
		}
		return r.invalid("the method " + name)
	}
}

func (r *Renderer) pad(s, with string, width int) string {
	return Text(r.operate("*", with, max(0, width)-len(s)))
}

func title(s string) string {
	inWord := false
	return strings.Map(func(c rune) rune {
		was := inWord
		if inWord = unicode.IsLetter(c); was {
			return unicode.ToLower(c)
		}
		return unicode.ToUpper(c)
	}, s)
}

func strip(s, method, characters string) string {
	cut := unicode.IsSpace
	if characters != "" {
		cut = func(c rune) bool { return strings.ContainsRune(characters, c) }
	}
	if method != "rstrip" {
		s = strings.TrimLeftFunc(s, cut)
	}
	if method != "lstrip" {
		s = strings.TrimRightFunc(s, cut)
	}
	return s
}

func split(s, separator string, most int, fromRight bool) []string {
	parts := strings.Split(s, separator)
	if separator == "" {
		parts, separator = strings.Fields(s), " "
	}
	if most < 0 || most >= len(parts)-1 {
		return parts
	} else if fromRight {
		return append([]string{strings.Join(parts[:len(parts)-most], separator)}, parts[len(parts)-most:]...)
	}
	return append(parts[:most:most], strings.Join(parts[most:], separator))
}

var (
	braceField   = regexp.MustCompile(`\{\{|\}\}|\{(\w*)(?:![rs])?(?::(0?)(\d*)[^{}]*)?\}`)
	percentField = regexp.MustCompile(`%%|%(?:\((\w+)\))?(0?)(\d*)(?:\.\d+)?[a-z]`)
)

func (r *Renderer) format(s string, a Args) string { return r.fill(braceField, s, a) }

func (r *Renderer) percent(s string, with Value) string {
	a := Args{List: []Value{with}}
	if l, ok := with.(*List); ok && l.tuple {
		a.List = l.Items
	}
	a.Named, _ = with.(*Dict)
	return r.fill(percentField, s, a)
}

// fill replaces fields, whose groups are a name or position, a zero and a width.
func (r *Renderer) fill(field *regexp.Regexp, s string, a Args) string {
	r.Spend(len(s))
	next := 0
	return field.ReplaceAllStringFunc(s, func(written string) string {
		if written[0] == written[1] {
			return written[:1]
		}
		m := field.FindStringSubmatch(written)
		position, err := strconv.Atoi(m[1])
		if m[1] == "" {
			position, next = next, next+1
		} else if err != nil {
			position = len(a.List)
		}
		text := r.text(a.Get(position, m[1], ""))
		if width, _ := strconv.Atoi(m[3]); m[2] != "" {
			return r.pad(text, "0", width) + text
		}
		return text
	})
}

// listMethod returns one of the methods of Python's list or set.
func (r *Renderer) listMethod(l *List, name string) Func {
	return func(a Args) Value {
		arg := a.Get(0, "", nil)
		is := func(item Value) bool { return r.equal(item, arg, 0) }
		switch name {
		case "append":
			l.Items = append(l.Items, arg)
		case "add":
			l.Items = r.unique(append(l.Items, arg), itself)
		case "extend":
			l.Items = append(l.Items, r.items(arg)...)
		case "insert":
			at := a.number(0, "", 0)
			if at < 0 {
				at += len(l.Items)
			}
			l.Items = slices.Insert(r.items(l), max(0, min(at, len(l.Items))), a.Get(1, "", nil))
		case "pop", "remove":
			at := a.number(0, "", -1)
			if name == "remove" {
				at = slices.IndexFunc(l.Items, is)
			} else if at < 0 {
				at += len(l.Items)
			}
			if at < 0 || at >= len(l.Items) {
				return r.invalid("the method " + name)
			}
			item := l.Items[at]
			if l.Items = slices.Delete(r.items(l), at, at+1); name == "pop" {
				return item
			}
		case "index":
			return slices.IndexFunc(l.Items, is)
		case "count":
			return len(l.Items) - len(slices.DeleteFunc(slices.Clone(l.Items), is))
		case "copy":
			return NewList(r.items(l)...)
		case "clear":
			l.Items = nil
		case "sort", "reverse":
			l.Items = r.items(r.filter(name, l, Args{Named: a.Named.With(NewDict("case_sensitive", true))}))
		case "union":
			return &List{Items: r.unique(slices.Concat(l.Items, r.items(arg)), itself)}
		case "intersection", "difference":
			return &List{Items: slices.DeleteFunc(slices.Clone(l.Items), func(item Value) bool { return Truth(r.contains(arg, item)) == (name == "difference") })}
		default:
			return r.invalid("the method " + name)
		}
		return nil
	}
}

// dictMethod returns one of the methods of Python's dict, or nil.
func (r *Renderer) dictMethod(d *Dict, name string) Func {
	switch name {
	case "get", "pop", "setdefault":
		return func(a Args) Value {
			key := a.Get(0, "", nil)
			v, found := d.Lookup(key)
			if isUnknown(key) {
				return key
			} else if !found {
				v = a.Get(1, "default", nil)
			}
			switch name {
			case "pop":
				r.Spend(d.Len())
				d.Delete(key)
			case "setdefault":
				d.Set(key, v)
			}
			return v
		}
	case "keys", "values", "items":
		return func(Args) Value {
			l := NewList(r.items(d)...)
			for i, key := range l.Items {
				switch name {
				case "values":
					l.Items[i] = d.Get(key)
				case "items":
					l.Items[i] = &List{[]Value{key, d.Get(key)}, true}
				}
			}
			return l
		}
	case "update":
		return func(a Args) Value { r.update(d, a); return nil }
	case "copy":
		return func(Args) Value { return r.update(&Dict{}, Args{Named: d}) }
	}
	return nil
}

// update adds to a mapping another, a list of pairs, or keywords.
func (r *Renderer) update(d *Dict, a Args) *Dict {
	for _, source := range []Value{a.Get(0, "", nil), a.Named.With(nil)} {
		for _, item := range r.items(source) {
			if other, ok := source.(*Dict); ok {
				d.Set(item, other.Get(item))
			} else {
				d.Set(r.item(item, 0), r.item(item, 1))
			}
		}
	}
	return d
}
