package usage

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/text/redact"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/search"
)

const (
	// sameTask is the longest pause between two steps of one task.
	sameTask = 5 * time.Minute
	// openSearches is how many a model may make before it calls what they found.
	openSearches = 4
	maxQuery     = 300 // bytes
	longestChain = 5
)

// trail is what one client has just done.
type trail struct {
	searches []activity.Search // those that have led to no call yet
	run      []string          // distinct tools that worked, in order
	lastCall time.Time
}

func (r *Recorder) trail(c activity.Client) *trail {
	t, ok := r.clients.Get(c.ID)
	if !ok {
		t = &trail{}
		r.clients.Add(c.ID, t)
	}
	return t
}

// Searched counts a search, and remembers it until a call shows what it was for.
func (r *Recorder) Searched(s activity.Search) {
	e := entry{Time: s.Time.UTC(), Event: kindSearch, Client: s.Client.Name, Hits: new(len(s.Hits)), Millis: millis(s.Duration)}
	r.record(e, func(b *batch, _ *config.Config) {
		outcome := "found"
		if len(s.Hits) == 0 {
			outcome = "empty"
		}
		b.count(s.Time, s.Duration.Microseconds(), kindSearch, "", s.Client.Name, outcome)
		t := r.trail(s.Client)
		s.Query = teachable(s.Query)
		t.searches = append(t.searches[max(0, len(t.searches)+1-openSearches):], s)
	})
}

// Called counts a call and, if it worked, learns from what led to it.
func (r *Recorder) Called(call activity.Call) {
	e := entry{
		Time: call.Time.UTC(), Event: kindCall, Client: call.Client.Name, Server: call.Server, Tool: call.Tool,
		Arguments: call.Arguments, Outcome: string(call.Outcome), Millis: millis(call.Duration), Bytes: call.Bytes, BytesSaved: call.BytesSaved,
	}
	r.record(e, func(b *batch, c *config.Config) {
		tool, client := call.Server+":"+call.Tool, call.Client.Name
		if call.Outcome == activity.Unknown || call.Server == "" || call.Tool == "" {
			tool = "" // a model can make up any number of names
		}
		b.count(call.Time, call.Duration.Microseconds(), kindCall, tool, client, string(call.Outcome))
		if call.BytesSaved > 0 {
			b.count(call.Time, int64(call.BytesSaved), kindShortened, tool, "", "")
		}
		if tool == "" || !sent(call.Outcome) {
			return
		}
		b.count(call.Time, 0, kindLatency, tool, "", strconv.Itoa(bucket(call.Duration)))
		for _, name := range call.Arguments {
			b.count(call.Time, 0, kindArgument, tool, client, name)
		}
		if call.Outcome == activity.Succeeded {
			t := r.trail(call.Client)
			t.teach(b, tool, call.Time)
			if c.ChainIndexing {
				t.extend(b, tool, call)
			}
		}
	})
}

// Bypassed counts a shell command that did a tool's job, and was logged or denied.
func (r *Recorder) Bypassed(client, server, tool, mode string) {
	e := entry{Time: time.Now().UTC(), Event: kindBypass, Client: client, Server: server, Tool: tool, Outcome: mode}
	r.record(e, func(b *batch, _ *config.Config) { b.count(e.Time, 0, kindBypass, server+":"+tool, client, mode) })
}

func sent(o activity.Outcome) bool {
	return o == activity.Succeeded || o == activity.ToolError || o == activity.Failed
}

// teach makes a lesson of the latest search that offered a tool. If none did,
// the model may have found the tool another way or have moved on to something
// else, so the last search is only a guess.
func (t *trail) teach(b *batch, tool string, at time.Time) {
	t.searches = slices.DeleteFunc(t.searches, func(s activity.Search) bool { return at.Sub(s.Time) > sameTask })
	if len(t.searches) == 0 {
		return
	}
	chosen, offered := len(t.searches)-1, false
	for i, s := range t.searches {
		if slices.Contains(s.Hits, tool) {
			chosen, offered = i, true
		}
	}
	lesson := search.Lesson{URN: toolURN(tool), Query: t.searches[chosen].Query}
	t.searches = slices.Delete(t.searches, chosen, chosen+1)
	switch {
	case lesson.Query == "":
	case offered:
		b.lessons = append(b.lessons, lesson)
	default:
		key := strconv.FormatUint(lesson.Hash(), 36)
		b.count(at, 0, kindGuess, tool, "", key)
		b.guesses[[2]string{tool, key}] = lesson
	}
}

// confirm returns the guesses that have been made more than once.
func (r *Recorder) confirm(ctx context.Context, c *config.Config, guesses map[[2]string]search.Lesson) (lessons []search.Lesson, err error) {
	if len(guesses) == 0 {
		return nil, nil
	}
	counters, err := r.catalog.Counters(ctx, kindGuess, horizon(c))
	for _, n := range counters {
		if lesson, ok := guesses[[2]string{n.Subject, n.Detail}]; ok && n.Times > 1 {
			lessons = append(lessons, lesson)
		}
	}
	return lessons, err
}

// extend counts each run of calls that ends with this one. A run has no tool
// twice, so that paging and polling make no chains.
func (t *trail) extend(b *batch, tool string, call activity.Call) {
	if call.Time.Sub(t.lastCall) > sameTask {
		t.run = nil
	}
	t.lastCall = call.Time.Add(call.Duration)
	earlier := slices.Index(t.run, tool)
	if earlier >= 0 && earlier == len(t.run)-1 {
		return
	}
	t.run = append(t.run[max(earlier+1, len(t.run)+1-longestChain):], tool)
	for i := range len(t.run) - 1 {
		b.count(call.Time, 0, kindRun, strings.Join(t.run[i:], "\n"), "", "")
	}
}

// A word of these shapes is a value, such as a key, an address or an id. It says
// little about which tool is wanted, and may be a secret.
var value = regexp.MustCompile(`\S*(?:[=@]|://|\d\S{7}|\S{7}\d|\S{40})\S*`)

// teachable returns a query as it is kept.
func teachable(query string) string {
	words := strings.Fields(value.ReplaceAllString(redact.Text(md.Clip(query, 4*maxQuery)), ""))
	return md.Clip(strings.ToValidUTF8(strings.Join(words, " "), ""), maxQuery)
}

func toolURN(tool string) string { return "tool:" + tool }
