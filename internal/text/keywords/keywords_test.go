package keywords

import (
	"slices"
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		"user_id":                               "user id",
		"parseHTTPRequest":                      "parse parsehttprequest http request",
		"OAuth2":                                "o oauth2 auth 2",
		"listURLs":                              "list listurls urls",
		"Café, ＡＢＣ!":                            "cafe abc",
		"用户表 v":                                 "用户 户表 v",
		"获取ID":                                  "获取 id",
		"a " + strings.Repeat("x", MaxLength+1): "a",
	} {
		if got := strings.Join(slices.Collect(Terms(text)), " "); got != want {
			t.Errorf("Terms(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestFormsShareARoot(t *testing.T) {
	for _, forms := range [][]string{{"study", "studies"}, {"make", "making"}, {"country", "countries"}, {"ship", "shipping", "ships"}} {
		stem := Stem(forms[0])
		for _, form := range forms {
			if Stem(form) != stem || !strings.HasPrefix(form, Root(stem)) {
				t.Errorf("%q has the stem %q, and would not be found from %q", form, Stem(form), Root(stem))
			}
		}
	}
}

func TestNames(t *testing.T) {
	got := []string{Spaced("buildUser.v2-EU"), Squashed("Café_Orders 2"), Clip("aé", 2)}
	if want := []string{"build user v 2 eu", "cafeorders2", "a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
