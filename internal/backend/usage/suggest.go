package usage

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sextant/sextant/internal/backend/activity"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
)

const (
	maxSuggestions = 2
	// leadingHits is how many of a search's hits can bring a top chain.
	leadingHits = 3
)

// atHand is what answers use, kept in memory so that they never wait for the store.
type atHand struct {
	hot    []string
	chains []Chain // those whose tools this process may call
}

// recall reads the hot tools and the chains, and may publish the chains and the agents.
func (r *Recorder) recall(ctx context.Context, publish bool) error {
	c := r.config()
	calls, err := r.catalog.Counters(ctx, kindCall, horizon(c))
	if err != nil {
		return err
	}
	chains, err := r.chains(ctx, c, horizon(c))
	if err == nil && publish {
		err = r.publish(ctx, chains, horizon(c))
	}
	if err != nil {
		return err
	}
	worked := map[string]int64{}
	for _, n := range calls {
		if n.Detail == string(activity.Succeeded) && callable(c, n.Subject) {
			worked[n.Subject] += n.Times
		}
	}
	hot := slices.SortedFunc(maps.Keys(worked), func(a, b string) int { return cmp.Or(cmp.Compare(worked[b], worked[a]), cmp.Compare(a, b)) })
	r.atHand.Store(&atHand{
		hot: hot[:min(len(hot), c.HotCacheSize)],
		chains: slices.DeleteFunc(chains, func(chain Chain) bool {
			return slices.ContainsFunc(chain.Tools, func(tool string) bool { return !callable(c, tool) })
		}),
	})
	return nil
}

func callable(c *config.Config, tool string) bool {
	server, name, _ := strings.Cut(tool, ":")
	return slices.ContainsFunc(c.Backends, func(b config.Backend) bool { return b.Name == server && b.Allows(name) })
}

// Hot returns the tools that have worked most often, each as server:tool.
func (r *Recorder) Hot() []string { return r.atHand.Load().hot }

// Suggest offers the chains that start with a search's best hit, and those of
// the most used that have any of its leading hits.
func (r *Recorder) Suggest(s activity.Search) (lines []string) {
	if len(s.Hits) == 0 {
		return nil
	}
	top := r.config().TopChains
	leading := func(tool string) bool { return slices.Contains(s.Hits[:min(leadingHits, len(s.Hits))], tool) }
	hidden := func(tool string) bool {
		server, _, _ := strings.Cut(tool, ":")
		return s.Calls != nil && !s.Calls(server)
	}
	for i, c := range r.atHand.Load().chains {
		if slices.ContainsFunc(c.Tools, hidden) {
			continue
		}
		if len(lines) < maxSuggestions && (c.Tools[0] == s.Hits[0] || i < top && slices.ContainsFunc(c.Tools, leading)) {
			steps := make([]string, len(c.Tools))
			for step, tool := range c.Tools {
				steps[step] = md.Code(tool)
			}
			lines = append(lines, "- Chain, often called in this order: "+strings.Join(steps, " → "))
		}
	}
	return lines
}
