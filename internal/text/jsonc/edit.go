package jsonc

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// Set gives the member at the end of a path of keys a value, adding it and any
// object above it if need be. A value that is already there is left as written.
func (f *File) Set(value any, path ...string) error {
	above, key := path[:len(path)-1], path[len(path)-1]
	object, err := f.object(above)
	if err != nil {
		return err
	}
	if object == nil {
		return f.Set(map[string]any{key: value}, above...)
	}
	indent := strings.Repeat(f.indentUnit(), len(path))
	if n := len(object.Members); n > 0 {
		if _, last, ok := cutLastLine(object.Members[n-1].Name.BeforeExtra); ok {
			indent = string(last)
		}
	}
	fresh, err := f.render(value, indent)
	if err != nil {
		return err
	}
	if i := index(object, key); i >= 0 {
		if old := &object.Members[i].Value; !sameJSON(*old, fresh) {
			old.Value = fresh.Value
		}
		return nil
	}
	f.add(object, key, fresh, indent)
	return nil
}

func (f *File) add(object *hujson.Object, key string, value hujson.Value, indent string) {
	eol := newline(f.text)
	value.BeforeExtra = hujson.Extra(" ")
	if n := len(object.Members); n > 0 && object.Members[n-1].Value.AfterExtra != nil {
		value.AfterExtra = hujson.Extra{} // the object has a trailing comma
	}
	// Comments before the closing brace belong to what precedes the new member.
	comments, closing, ok := cutLastLine(object.AfterExtra)
	if !ok {
		comments, closing = bytes.TrimRight(object.AfterExtra, " \t"), []byte(strings.TrimSuffix(indent, f.indentUnit()))
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: slices.Concat(comments, []byte(eol+indent)), Value: hujson.String(key)},
		Value: value,
	})
	object.AfterExtra = slices.Concat([]byte(eol), closing)
}

// Remove deletes the member at the end of a path of keys, if it is there.
// Comments around it stay.
func (f *File) Remove(path ...string) error {
	object, err := f.object(path[:len(path)-1])
	if object == nil {
		return err
	}
	for {
		i := index(object, path[len(path)-1])
		if i < 0 {
			return nil
		}
		gone := object.Members[i]
		object.Members = slices.Delete(object.Members, i, i+1)
		next := &object.AfterExtra
		if i < len(object.Members) {
			next = &object.Members[i].Name.BeforeExtra
		} else if i > 0 && gone.Value.AfterExtra != nil && object.Members[i-1].Value.AfterExtra == nil {
			object.Members[i-1].Value.AfterExtra = hujson.Extra{}
		}
		if comments := bytes.TrimRight(gone.Name.BeforeExtra, " \t\r\n"); len(comments) > 0 {
			if !bytes.HasPrefix(*next, []byte(newline(f.text))) {
				comments = gone.Name.BeforeExtra // a line comment needs its newline
			}
			*next = slices.Concat(comments, *next)
		}
	}
}

func (f *File) render(value any, indent string) (hujson.Value, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(indent, f.indentUnit())
	if err := encoder.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(newline(f.text))))
}

// indentUnit returns the indentation of the file's first key.
func (f *File) indentUnit() string {
	if members := f.root.Value.(*hujson.Object).Members; len(members) > 0 {
		if _, indent, ok := cutLastLine(members[0].Name.BeforeExtra); ok && len(indent) > 0 {
			return string(indent)
		}
	}
	return "  "
}

// cutLastLine splits space and comments around their last line break, if
// nothing but indentation follows it.
func cutLastLine(extra hujson.Extra) (before, indent []byte, ok bool) {
	i := bytes.LastIndexByte(extra, '\n')
	if i < 0 || len(bytes.TrimSpace(extra[i:])) > 0 {
		return nil, nil, false
	}
	return bytes.TrimSuffix(extra[:i], []byte("\r")), extra[i+1:], true
}

func sameJSON(a, b hujson.Value) bool {
	a, b = a.Clone(), b.Clone()
	a.Minimize()
	b.Minimize()
	return bytes.Equal(a.Pack(), b.Pack())
}
