package graph

import "testing"

func TestStatusAsPeopleWriteIt(t *testing.T) {
	for word, want := range map[string]Status{
		"error": StatusError, " Runtime Error": StatusError, "FAILED": StatusFail, "upstream_failed": StatusSkipped,
		"degraded": StatusWarn, "OK": StatusSuccess, "pass": StatusPass, "draft": StatusUnknown, "": StatusUnknown,
	} {
		bad := want != StatusSuccess && want != StatusPass && want != StatusUnknown
		if got := ParseStatus(word); got != want || got.Bad() != bad {
			t.Errorf("%q is %q (bad: %v), want %q", word, got, got.Bad(), want)
		}
	}
}
