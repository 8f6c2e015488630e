package jinja

import (
	"slices"
	"testing"
)

func TestOnlyBranchesThatAreNeverTakenAreSkipped(t *testing.T) {
	_, r, err := render(t, "{% if false %}a{% elif true %}b{% else %}c{{ 1 }}{% endif %}"+
		"{% for i in [1, 2] %}{% if loop.last %}d{% else %}e{% endif %}{% endfor %}{% for i in [] %}f{% endfor %}")
	if want := []Branch{{Text: "a"}, {Text: "c{{ 1 }}"}, {Text: "f"}}; err != nil || !slices.Equal(r.Skipped(), want) {
		t.Errorf("got %v and %v, want %v", r.Skipped(), err, want)
	}
}
