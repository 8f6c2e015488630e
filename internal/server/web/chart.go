package web

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/sextant/sextant/internal/backend/usage"
)

// chart is a figure with a bar for each day.
type chart struct {
	Title, Figure, Remark, Tone string
	Peak, First, Last           string
	Bars                        []bar
}

// bar is placed in hundredths of its chart. Under it may stand a paler, taller one.
type bar struct {
	Label        string
	X, Width     float64
	Solid, Faint float64
}

func charts(days []usage.Day, all usage.Calls) []chart {
	whole := func(n float64) string { return humanize.Comma(int64(n)) }
	return []chart{
		plot(chart{Title: "Calls", Figure: humanize.Comma(all.Calls)}, days, whole,
			func(d usage.Day) (float64, float64, string) {
				return float64(d.Calls.Calls), 0, humanize.Comma(d.Calls.Calls)
			}),
		plot(chart{Title: "Failures", Figure: humanize.Comma(all.Failures), Tone: "bad",
			Remark: fmt.Sprintf("%.1f%% of calls", 100*float64(all.Failures)/float64(max(all.Calls, 1)))}, days, whole,
			func(d usage.Day) (float64, float64, string) {
				return float64(d.Failures), 0, humanize.Comma(d.Failures)
			}),
		plot(chart{Title: "Latency", Figure: millis(all.P50), Remark: "median; p95 " + millis(all.P95)}, days, millis,
			func(d usage.Day) (float64, float64, string) {
				return d.P50, d.P95, "median " + millis(d.P50) + ", p95 " + millis(d.P95)
			}),
	}
}

func plot(c chart, days []usage.Day, unit func(float64) string, measure func(usage.Day) (solid, faint float64, label string)) chart {
	const date = "2 Jan"
	peak, step := 0.0, 100/float64(len(days))
	for _, d := range days {
		solid, faint, _ := measure(d)
		peak = max(peak, solid, faint)
	}
	c.Peak, c.First, c.Last = unit(peak), days[0].Date.Format(date), days[len(days)-1].Date.Format(date)
	height := func(value float64) float64 {
		if value <= 0 {
			return 0
		}
		return max(3, 100*value/peak) // one failure must show beside a thousand
	}
	for i, d := range days {
		solid, faint, label := measure(d)
		c.Bars = append(c.Bars, bar{d.Date.Format(date) + ": " + label, (float64(i) + 0.12) * step, 0.76 * step, height(solid), height(faint)})
	}
	return c
}
