package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sextant/sextant/assemble"
	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
)

// list gives every server a line before any tool gets one.
func (a *asking) list() (string, error) {
	statuses, err := a.chosenServers()
	if err != nil {
		return "", err
	}
	p := &assemble.Page{Beyond: map[string]int{}}
	headings, total := make([]*assemble.Item, len(statuses)), 0
	for _, troubled := range []bool{true, false} {
		for i, s := range statuses {
			if (trouble(s, 1) != "") == troubled {
				headings[i] = p.Add(assemble.Item{Text: a.serverLine(s), Kind: "server", Elastic: troubled})
				total += s.Tools
			}
		}
	}
	p.Head = []string{fmt.Sprintf("# %s on %s", md.Count(total, "tool"), md.Count(len(statuses), "server"))}
	if file := a.config.Untrusted; file != "" && !a.pool.who.Named() {
		a.note("any servers in %s are not started, because it is not trusted. The user can read it, run `sextant config trust` in its folder, and restart Sextant.", md.Code(file))
	} else if len(statuses) == 0 && a.pool.hasAll() {
		a.note("no server is configured. The user can add some with `sextant tools import` or `sextant tools add`.")
	}
	if offer := a.offer(); offer != "" && a.args.Server == "" {
		a.note("%s", offer)
	}
	if a.args.Server != "" && a.args.Offset == 0 && len(statuses) == 1 {
		if err := a.addInstructions(p, statuses[0].Name); err != nil {
			return "", err
		}
	}
	if hot := a.hot(); len(hot) > 0 && a.args.Server == "" && a.args.Offset == 0 {
		for i := range hot {
			hot[i] = md.Code(hot[i])
		}
		p.Add(assemble.Item{Text: "Most used: " + strings.Join(hot, ", ")})
	}

	var (
		last  *assemble.Item
		lines []*assemble.Item // of tools
		next  []int            // the offset that follows each
		place int
	)
	for i, s := range statuses {
		tools, err := a.tools(a.ctx, s.Name)
		if err != nil {
			return "", err
		}
		skipped := min(max(0, int(a.args.Offset)-place), len(tools))
		texts := a.toolLines(tools[skipped:], a.mostLines()-len(lines))
		for n, text := range texts {
			last = p.Add(assemble.Item{Extends: headings[i], Text: text, Kind: "tool", Needs: []*assemble.Item{last}})
			lines, next = append(lines, last), append(next, place+skipped+n+1)
		}
		more := len(tools) - skipped - len(texts)
		if p.Beyond["tool"] += more; more > 0 && len(lines) < a.mostLines() {
			p.Add(assemble.Item{Extends: headings[i], Needs: []*assemble.Item{last},
				Text: fmt.Sprintf("\n[+%d more tools not shown: use search_capabilities]", more)})
		}
		place += len(tools)
	}
	p.Fetch = func() string {
		if i := slices.IndexFunc(lines, func(it *assemble.Item) bool { return !it.Shown() }); i > 0 {
			return fmt.Sprintf("Use search_capabilities, name a server, or go on with offset=%d.", next[i-1])
		}
		return "Use search_capabilities, or name a server."
	}
	return a.pack(p)
}

func (a *asking) serverLine(s backend.Status) string {
	line := "## " + md.Code(s.Name)
	if s.Listed {
		line += " (" + md.Count(s.Tools, "tool") + ")"
	}
	if text := trouble(s, 1000); text != "" {
		return line + " " + text
	}
	return line + a.brief(s.Description)
}

// toolLines writes at most a number of tools, within catalogue_chars.
func (a *asking) toolLines(tools []tool, most int) (lines []string) {
	chars := 0
	for _, t := range tools[:min(max(0, most), len(tools))] {
		line := "\n- " + md.Code(t.String()) + a.heldMark(t) + a.brief(cmp.Or(t.Description, t.Title))
		if chars += utf8.RuneCountInString(line); a.config.CatalogueChars > 0 && chars > a.config.CatalogueChars {
			break
		}
		lines = append(lines, line)
	}
	return lines
}

func (a *asking) describe() (string, error) {
	t, err := a.find(a.ctx, a.args.Server, a.args.Tool)
	if err != nil {
		return "", err
	}
	if err := a.mentionInstructions(t.server); err != nil {
		return "", err
	}
	if err := a.noteDrift(t); err != nil {
		return "", err
	}
	p := &assemble.Page{Head: []string{"# " + md.Code(t.String())}}
	if t.ReadOnly() {
		p.Head[0] += " (read-only)"
	}
	if cmp.Or(a.args.Detail, a.config.DescribeDetail) == "full" {
		p.Add(assemble.Item{Text: string(arguments.Encode(t.Tool)), Kind: "definition", Elastic: true})
		return a.pack(p)
	}
	shape := t.shape()
	p.Add(assemble.Item{Text: "Signature: " + md.Code(t.Name+shape.Signature()), Kind: "signature"})
	description := strings.TrimSpace(cmp.Or(t.Description, t.Title))
	if description != "" {
		// It may take a share of the budget, but not crowd out the arguments.
		start := md.Clip(description, 2*a.budget(defaultBudget))
		p.Add(assemble.Item{Text: md.Quote(start), Kind: "description", Elastic: true})
		p.Beyond = map[string]int{"end of a description": min(1, len(description)-len(start))}
	}
	for _, line := range shape.Parameters() {
		p.Add(assemble.Item{Section: "Arguments", Text: line, Kind: "argument", Elastic: true})
	}
	p.Add(assemble.Item{Text: "Example args: " + md.Line(shape.Example())})
	return a.pack(p)
}
