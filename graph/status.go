package graph

import (
	"slices"
	"strings"
)

// Status is the outcome of a run, a test or a freshness check, as [KeyStatus] and [KeyFreshness] hold it.
type Status string

// The statuses. Readers store these words; [ParseStatus] also reads the words of other tools.
const (
	StatusUnknown Status = ""
	StatusSuccess Status = "success" // a run ended well
	StatusPass    Status = "pass"    // a check found nothing wrong
	StatusSkipped Status = "skipped"
	StatusWarn    Status = "warn"
	StatusStale   Status = "stale"
	StatusFail    Status = "fail"  // a check found something wrong
	StatusError   Status = "error" // a run did not finish
)

// The keys of the plain state that dates a status.
const (
	StateLastRun          = "last_run"
	StateLastSuccess      = "last_success"
	StateFreshnessChecked = "freshness_checked"
	StateLastLoaded       = "last_loaded"
	// StateLastHeard is when a firing alert was last posted. With ":" and the
	// [Graph.LastingName] of an entity after it, it is when it was last posted for that entity.
	StateLastHeard = "last_heard"
)

var (
	statusOrder    = []Status{StatusUnknown, StatusSuccess, StatusPass, StatusSkipped, StatusWarn, StatusStale, StatusFail, StatusError}
	statusSynonyms = map[string]Status{
		"succeeded": StatusSuccess, "ok": StatusSuccess, "complete": StatusSuccess, "completed": StatusSuccess, "healthy": StatusSuccess, "passed": StatusPass,
		"upstream_failed": StatusSkipped, "warning": StatusWarn, "partial success": StatusWarn, "degraded": StatusWarn,
		"failed": StatusFail, "failing": StatusFail, "failure": StatusFail,
		"runtime error": StatusError, "abort": StatusError, "aborted": StatusError, "down": StatusError,
	}
)

// ParseStatus reads a status as people and schedulers write it. A word that it does not know is [StatusUnknown].
func ParseStatus(word string) Status {
	word = strings.ToLower(strings.TrimSpace(word))
	if slices.Contains(statusOrder, Status(word)) {
		return Status(word)
	}
	return statusSynonyms[word]
}

// Compare orders statuses from the best to the worst, with [StatusUnknown] first.
func (s Status) Compare(o Status) int {
	return slices.Index(statusOrder, s) - slices.Index(statusOrder, o)
}

// Bad reports whether something did not go well.
func (s Status) Bad() bool { return s.Compare(StatusSkipped) >= 0 }
