package usage

import (
	"testing"
	"time"

	"github.com/sextant/sextant/internal/backend/activity"
)

func TestEachDayHasItsOwnCalls(t *testing.T) {
	p := open(t, t.TempDir(), nil)
	p.now = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -2)
	p.call("cursor", "read read")
	p.stats()
	p.now = p.now.AddDate(0, 0, 2)
	p.end("cursor", "read", activity.ToolError)
	p.stats()
	days, all, err := p.Daily(t.Context(), 3)
	p.check(err)
	p.want("calls", []int64{days[0].Calls.Calls, days[1].Calls.Calls, days[2].Calls.Calls, all.Calls}, []int{2, 0, 1, 3})
	p.want("failures", []int64{days[0].Failures, days[2].Failures}, []int{0, 1})
	p.want("days with a latency", []bool{days[0].P50 > 0, days[1].P50 > 0}, []bool{true, false})
}
