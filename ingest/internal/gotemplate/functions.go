package gotemplate

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v4"

	"github.com/sextant/sextant/ingest/internal/tree"
)

type dict = map[string]any

// limited panics if a value is too large or holds itself, which text/template makes an error of the call.
func limited[T any](v T) T {
	left := maxBytes
	var walk func(v any, depth int)
	walk = func(v any, depth int) {
		if left -= 8; left < 0 || depth > maxDepth {
			panic(errLimit)
		}
		switch v := v.(type) {
		case string:
			if left -= len(v); left < 0 {
				panic(errLimit)
			}
		case []any:
			for _, item := range v {
				walk(item, depth+1)
			}
		case dict:
			for _, item := range v {
				walk(item, depth+1)
			}
		}
	}
	walk(v, 0)
	return v
}

func text(v any) string {
	if v == nil {
		return ""
	}
	return fmt.Sprint(limited(v))
}

func number(v any) int {
	n, _ := strconv.Atoi(text(v)) // Helm takes anything else for 0
	return n
}

func empty(v any) bool {
	truth, _ := template.IsTrue(v)
	return !truth
}

func coalesce(values ...any) any {
	if i := slices.IndexFunc(values, func(v any) bool { return !empty(v) }); i >= 0 {
		return values[i]
	}
	return nil
}

func indent(n int, v any) string {
	pad := strings.Repeat(" ", min(max(n, 0), 100))
	return limited(pad + strings.ReplaceAll(text(v), "\n", "\n"+pad))
}

func deepCopy(v any) any {
	d, ok := v.(dict)
	if !ok {
		return v
	}
	copied := make(dict, len(d))
	for key, value := range d {
		copied[key] = deepCopy(value)
	}
	return copied
}

// merging returns merge, in which the first map wins, or mergeOverwrite.
func merging(overwrite bool) func(dict, ...dict) dict {
	var merge func(into dict, others ...dict) dict
	merge = func(into dict, others ...dict) dict {
		if into == nil {
			into = dict{}
		}
		for _, other := range others {
			for key, value := range deepCopy(limited(other)).(dict) {
				a, isMap := into[key].(dict)
				if b, also := value.(dict); isMap && also {
					merge(a, b)
				} else if overwrite || empty(into[key]) {
					into[key] = value
				}
			}
		}
		return into
	}
	return merge
}

func functions() template.FuncMap {
	all := template.FuncMap{}
	for _, some := range []template.FuncMap{textFunctions(), valueFunctions()} {
		maps.Copy(all, some)
	}
	for _, name := range strings.Fields("sha256sum sha1sum b64enc b64dec randAlphaNum uuidv4 now date") { // what they give names nothing
		all[name] = func(...any) string { return "x" }
	}
	for _, name := range strings.Fields("Merge MergeOverwrite Append Prepend DeepCopy ToJson Has Uniq Without") {
		all["must"+name] = all[strings.ToLower(name[:1])+name[1:]]
	}
	return all
}

func textFunctions() template.FuncMap {
	with := func(f func(s, part string) string) any {
		return func(part string, v any) string { return f(text(v), part) }
	}
	test := func(f func(s, part string) bool) any {
		return func(part string, v any) bool { return f(text(v), part) }
	}
	quote := func(v any) string { return strconv.Quote(text(v)) }
	return template.FuncMap{
		"quote": quote, "squote": quote, "toString": text, "indent": indent,
		"nindent":    func(n int, v any) string { return "\n" + indent(n, v) },
		"lower":      func(v any) string { return strings.ToLower(text(v)) },
		"upper":      func(v any) string { return strings.ToUpper(text(v)) },
		"trim":       func(v any) string { return strings.TrimSpace(text(v)) },
		"trimSuffix": with(strings.TrimSuffix), "trimPrefix": with(strings.TrimPrefix), "trimAll": with(strings.Trim),
		"contains": test(strings.Contains), "hasPrefix": test(strings.HasPrefix), "hasSuffix": test(strings.HasSuffix),
		"trunc": func(n int, v any) string { return text(v)[:min(max(n, 0), len(text(v)))] },
		"replace": func(from, to string, v any) string {
			return strings.Replace(text(v), from, to, maxBytes/(len(to)+1))
		},
		"print":  func(values ...any) string { return fmt.Sprint(limited(values)...) },
		"printf": func(format string, values ...any) string { return limited(fmt.Sprintf(format, limited(values)...)) },
		"join": func(separator string, items []any) string {
			var texts []any
			for _, item := range items {
				texts = append(texts, separator, text(item))
			}
			return strings.TrimPrefix(fmt.Sprint(limited(texts)...), separator)
		},
		"toYaml": func(v any) (string, error) {
			out, err := yaml.Marshal(limited(v))
			return strings.TrimSuffix(string(out), "\n"), err
		},
		"toJson": func(v any) (string, error) {
			out, err := json.Marshal(limited(v))
			return string(out), err
		},
		"fromYaml": func(source string) (any, error) {
			doc, err := tree.ParseAsPython([]byte(source))
			if doc == nil {
				return dict{}, err
			}
			return Value(doc), err
		},
		"semverCompare": func(constraint string, _ any) bool { return !strings.HasPrefix(constraint, "<") }, // the cluster is a new one
	}
}

func valueFunctions() template.FuncMap {
	kindOf := func(v any) string { return reflect.ValueOf(v).Kind().String() }
	return template.FuncMap{
		"empty": empty, "coalesce": coalesce, "int": number, "int64": number, "kindOf": kindOf,
		"merge": merging(false), "mergeOverwrite": merging(true),
		"prepend": func(items []any, v any) []any { return limited(append([]any{v}, items...)) },
		"first":   func(items []any) any { return append(slices.Clip(items), nil)[0] },
		"compact": func(items []any) []any { return slices.DeleteFunc(slices.Clone(items), empty) },
		"uniq":    func(items []any) []any { return items }, // a repeated setting says nothing new
		"splitList": func(separator string, v any) (items []any) {
			for part := range strings.SplitSeq(text(v), separator) {
				items = append(items, part)
			}
			return items
		},
		"without": func(items []any, others ...any) []any {
			return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
				return slices.ContainsFunc(others, func(o any) bool { return text(o) == text(item) })
			})
		},
		"default":  func(fallback any, v ...any) any { return append(slices.DeleteFunc(v, empty), fallback)[0] },
		"required": func(_ string, v any) any { return v },
		"lookup":   func(...any) dict { return dict{} },
		"ternary":  func(yes, no, test any) any { return map[bool]any{true: no, false: yes}[empty(test)] },
		"add":      func(a, b any) int { return number(a) + number(b) },
		"sub":      func(a, b any) int { return number(a) - number(b) },
		"kindIs":   func(kind string, v any) bool { return kindOf(v) == kind },
		"typeIs":   func(name string, v any) bool { return fmt.Sprintf("%T", v) == name },
		"deepCopy": func(v any) any { return deepCopy(limited(v)) },
		"list":     func(items ...any) []any { return items },
		"append":   func(items []any, v any) []any { return limited(append(slices.Clip(items), v)) },
		"concat":   func(lists ...[]any) []any { return limited(slices.Concat(lists...)) },
		"has": func(v any, items []any) bool {
			return slices.ContainsFunc(items, func(item any) bool { return text(item) == text(v) })
		},
		"hasKey": func(d dict, key string) bool { _, ok := d[key]; return ok },
		"get":    func(d dict, key string) any { return d[key] },
		"set":    func(d dict, key string, v any) dict { d[key] = deepCopy(limited(v)); return d }, // a copy, so that no map holds itself
		"omit": func(d dict, keys ...string) dict {
			d = maps.Clone(d)
			maps.DeleteFunc(d, func(key string, _ any) bool { return slices.Contains(keys, key) })
			return d
		},
		"dict": func(pairs ...any) dict {
			d := dict{}
			for i := 0; i+1 < len(pairs); i += 2 {
				d[text(pairs[i])] = pairs[i+1]
			}
			return d
		},
	}
}
