package gateway

import (
	"strings"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/text/md"
)

// A client puts a server's instructions before the model. Those of a backend
// are given on demand, like its tools.

// instructions returns a backend's, and whether this client has yet to hear of them.
func (a *asking) instructions(server string) (text string, news bool, err error) {
	listing, err := a.pool.Listing(a.ctx, server)
	if text = strings.TrimSpace(listing.Instructions); text == "" {
		return "", false, err
	}
	_, told := a.client.instructed.LoadOrStore(server, true)
	return text, !told, nil
}

// mentionInstructions tells each client once that a backend has some.
func (a *asking) mentionInstructions(server string) error {
	_, news, err := a.instructions(server)
	if news {
		a.note("%s has instructions for its tools: list_capabilities with that server shows them.", md.Code(server))
	}
	return err
}

// addInstructions gives them about half of the budget at most, so that they leave room for the tools.
func (a *asking) addInstructions(p *assemble.Page, server string) error {
	text, _, err := a.instructions(server)
	if text != "" {
		start := md.Clip(text, 2*a.budget(defaultBudget))
		p.Add(assemble.Item{Text: "The server's instructions:\n" + md.Quote(start), Kind: "instruction", Elastic: true})
		p.Beyond["end of an instruction"] = min(1, len(text)-len(start))
	}
	return err
}
