package jsonc

import (
	"maps"
	"strings"
	"testing"
	"unicode/utf8"
)

// An edit leaves a file that parses, in which only the named member differs.
func FuzzEdit(f *testing.F) {
	for _, seed := range []string{
		"", `{"a":1}`, "{\r\n\t// why\r\n\t\"a\": {\"b\": [1,],}, /* and */ \"c\": 2, // last\r\n}", `{"a": null, "a": 2 /* twice */ }`, "{ // none\n}",
	} {
		f.Add(seed, "a")
		f.Add(seed, "new")
	}
	f.Fuzz(func(t *testing.T, text, key string) {
		file, err := Parse("f.json", []byte(text))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.json") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		if !utf8.ValidString(key) || !utf8.ValidString(text) {
			return
		}
		if unedited := string(file.Bytes()); strings.HasPrefix(text, "{") && !strings.HasPrefix(unedited, text) {
			t.Fatalf("without an edit it became %q", unedited)
		}
		want := savedMembers(t, file)
		for _, value := range []string{"", "[7]", ""} {
			if want[key] = value; value == "" {
				delete(want, key)
				err = file.Remove(key)
			} else {
				err = file.Set([]int{7}, key)
			}
			if got := savedMembers(t, file); err != nil || !maps.Equal(got, want) {
				t.Fatalf("got %q and %v, want %q, in\n%s", got, err, want, file.Bytes())
			}
			if value != "" { // once more, on the text as it was given
				file, _ = Parse("f.json", []byte(text))
				if err := file.Set([]int{7}, key); err != nil || !maps.Equal(savedMembers(t, file), want) {
					t.Fatalf("got %v, want %q, in\n%s", err, want, file.Bytes())
				}
			}
		}
	})
}

// savedMembers returns what the next reader of a file would find.
func savedMembers(t *testing.T, file *File) map[string]string {
	t.Helper()
	saved, err := Parse("saved.json", file.Bytes())
	if err != nil {
		t.Fatalf("%v, in\n%s", err, file.Bytes())
	}
	members, err := saved.Members()
	if err != nil {
		t.Fatal(err)
	}
	values := map[string]string{}
	for _, m := range members {
		values[m.Name] = string(m.Value)
	}
	return values
}

func TestBracketsInTextAreNotNesting(t *testing.T) {
	many := strings.Repeat("[", maxDepth+1)
	if _, err := Parse("f.json", []byte(`{"a": "\"`+many+`" /* `+many+` */} // `+many)); err != nil {
		t.Error(err)
	}
	for _, level := range []string{`["]",`, "[/*]*/", "[//]\n"} {
		if _, err := Parse("f.json", []byte(strings.Repeat(level, maxDepth+1))); err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("%q: %v", level, err)
		}
	}
}
