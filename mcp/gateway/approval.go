package gateway

import (
	"encoding/json"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
)

// shownBytes bounds one argument in the question, so that a long one cannot push another out of sight.
const shownBytes = 600

// approve applies write_tools. A user who always allows call_tool has allowed
// every tool behind it, so this is the only check that knows which one runs.
func (c *calling) approve() error {
	policy, name := c.config.WriteTools, c.tool.String()
	if policy == "allow" || c.tool.ReadOnly() || config.Selects(c.config.ApprovedTools, c.tool.server, c.tool.Name) || policy == "ask" && c.Approved {
		return nil
	}
	refuse := func(why string) error {
		return fmt.Errorf("%s was not called: it is not marked read-only, and %s. The user can allow it under approved_tools in Sextant's config", md.Code(name), why)
	}
	if policy == "deny" {
		return refuse(`write_tools is "deny"`)
	}
	if !c.back.CanElicit() {
		return refuse(`write_tools is "ask", but this client cannot ask its user for approval (it has no elicitation)`)
	}
	reply, err := c.back.Elicit(c.ctx, &sdk.ElicitParams{
		Message:         fmt.Sprintf("Run %s? It may change things.%s", md.Line(name), showArguments(c.Args)),
		RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`),
	})
	switch {
	case err != nil:
		return refuse("asking the user for approval failed: " + err.Error())
	case reply.Action != "accept":
		return fmt.Errorf("%s was not called: the user declined. Do not try it again unless they ask", md.Code(name))
	}
	return nil
}

func showArguments(object json.RawMessage) (text string) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // they have been checked
	for _, name := range sortedKeys(members) {
		value := string(arguments.Encode(members[name]))
		if text += "\n" + md.Brief(name, 80) + ": " + md.Line(md.Clip(value, shownBytes)); len(value) > shownBytes {
			text += " (" + md.Count(len(value), "byte") + " in all)"
		}
	}
	return text
}
