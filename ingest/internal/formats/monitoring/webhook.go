package monitoring

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sextant/sextant/ingest/internal/reader"
	"github.com/sextant/sextant/internal/text/jsonerror"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/redact"
)

// placeLabels say where an alert fires, and are shown with it.
var placeLabels = []string{"severity", "env", "environment", "cluster", "namespace", "instance"}

// Webhook is what Alertmanager or Grafana posted.
type Webhook struct {
	Firing, Resolved int
	// Truncated counts the alerts that the sender left out.
	Truncated int

	instances map[string]instance
}

// instance is the latest that is known of an alert with one set of labels.
type instance struct {
	Name     string `json:"name"`
	Resolved bool   `json:"resolved,omitempty"`
	// At is when it began to fire, or was resolved.
	At      time.Time `json:"at"`
	Labels  labels    `json:"labels,omitempty"`
	Summary string    `json:"summary,omitempty"`
	Runbook string    `json:"runbook,omitempty"`
	Heard   time.Time `json:"heard"`
}

// compare orders two reports of one alert by which tells of the later state, whenever they came.
func (i instance) compare(o instance) int {
	if i.Resolved != o.Resolved && i.At.Equal(o.At) {
		return map[bool]int{true: 1, false: -1}[i.Resolved]
	}
	return cmp.Or(i.At.Compare(o.At), strings.Compare(i.Summary, o.Summary), strings.Compare(i.Runbook, o.Runbook))
}

// ReadWebhook reads the body of a webhook, all of which must be good.
func ReadWebhook(src io.Reader) (Webhook, error) {
	var body struct {
		Status          string `json:"status"`
		TruncatedAlerts int    `json:"truncatedAlerts"`
		Alerts          *[]struct {
			Status      string    `json:"status"`
			Labels      labels    `json:"labels"`
			Annotations labels    `json:"annotations"`
			StartsAt    time.Time `json:"startsAt"`
			EndsAt      time.Time `json:"endsAt"`
		} `json:"alerts"`
	}
	text, err := io.ReadAll(src)
	if err != nil {
		return Webhook{}, err
	}
	if err := json.Unmarshal(text, &body); err != nil {
		return Webhook{}, fmt.Errorf(`the body must be an object with "alerts", as the webhook of Alertmanager or Grafana is: %w`, jsonerror.Plain(err))
	} else if body.Alerts == nil {
		return Webhook{}, errors.New(`the body has no "alerts"; send the webhook of Alertmanager or Grafana`)
	}
	w := Webhook{Truncated: body.TruncatedAlerts, instances: map[string]instance{}}
	for n, a := range *body.Alerts {
		// Grafana names the rule apart when it is its query that failed.
		i := instance{Name: clean(a.Labels.first("rulename", "alertname"), 200), At: a.StartsAt.UTC()}
		switch status := strings.ToLower(cmp.Or(a.Status, body.Status)); {
		case i.Name == "":
			return Webhook{}, fmt.Errorf("alerts[%d] has no label alertname", n)
		case a.StartsAt.IsZero():
			return Webhook{}, fmt.Errorf("alerts[%d] has no startsAt, such as 2026-03-01T06:00:00Z", n)
		case status == "resolved":
			if w.Resolved, i.Resolved = w.Resolved+1, true; a.EndsAt.After(i.At) {
				i.At = a.EndsAt.UTC()
			}
		case status == "firing":
			w.Firing, i.Labels = w.Firing+1, labels{}
			for key, value := range a.Labels {
				if key = labelSpelling.Replace(key); slices.Contains(namingLabels, key) || slices.Contains(placeLabels, key) {
					i.Labels[key] = clean(value, 300)
				}
			}
			i.Summary, i.Runbook = clean(a.Annotations.first("summary", "description", "message"), 600), clean(redact.URL(a.Annotations.first(runbookAnnotations...)), 600)
		default:
			return Webhook{}, fmt.Errorf(`alerts[%d] has the status %.40q, want "firing" or "resolved"`, n, status)
		}
		sum := sha256.Sum256([]byte(reader.JSON(a.Labels)))
		key := hex.EncodeToString(sum[:12])
		if other, twice := w.instances[key]; !twice || i.compare(other) > 0 {
			w.instances[key] = i
		}
	}
	return w, nil
}

// clean returns text without secrets, on one line of at most some bytes.
func clean(text string, most int) string {
	return md.Clip(strings.Join(strings.FieldsFunc(redact.Text(text), func(r rune) bool { return r <= ' ' }), " "), most)
}
