package gateway

import (
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sextant/sextant/internal/backend"
	"github.com/sextant/sextant/internal/text/md"
	"github.com/sextant/sextant/internal/workspace/config"
	"github.com/sextant/sextant/mcp/gateway/internal/arguments"
)

// shownBytes bounds one argument in the question, so that a long one cannot push another out of sight.
const shownBytes = 600

// The keys of the questions that are put before a call.
const approvalKey, rootsKey = "approval", "roots"

// question returns what the user must accept before a tool runs, nil if it may run unasked, or why it
// may not run. A user who always allows call_tool has allowed every tool behind it, so this is the only
// check that knows which one runs.
func (c *calling) question(t backend.Tool) (*sdk.ElicitParams, error) {
	name, policy := c.tool.String(), c.config.WriteTools
	refuse := func(format string, args ...any) (*sdk.ElicitParams, error) {
		return nil, fmt.Errorf(md.Code(strings.ReplaceAll(name, "%", "%%"))+" was not called: "+format, args...)
	}
	const setting = "it is not marked read-only, and %s. The user can allow it under approved_tools in Sextant's config"
	governed := policy != "allow" && !t.ReadOnly() && !config.Selects(c.config.ApprovedTools, c.tool.server, t.Name)
	// Claude Code acts on the mark itself, when it is on a tool in its own list.
	askedByEditor := c.native && c.tool.NeedsPerson() && c.client.Name == "claude-code"
	marked := t.NeedsPerson() && !askedByEditor
	why := "It may change things."
	switch {
	case c.readOnly && !t.ReadOnly():
		return refuse("its server does not mark it read-only. Run it with call_tool")
	case governed && policy == "deny":
		return refuse(setting, `write_tools is "deny"`)
	case c.Approved || !governed && !marked:
		return nil, nil
	case marked && !c.back.CanElicit():
		return refuse("its server wants a person to approve each call, and this client cannot ask its user (it has no elicitation). The user can run it with `sextant tools call`")
	case !c.back.CanElicit():
		return refuse(setting, `write_tools is "ask", but this client cannot ask its user for approval (it has no elicitation)`)
	case marked:
		why = "Its server wants your approval of each call."
	}
	return &sdk.ElicitParams{
		Mode:            "form",
		Message:         fmt.Sprintf("Run %s? %s%s", md.Line(name), why, showArguments(c.Args)),
		RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`),
	}, nil
}

// askFirst gets the user's approval, if the tool needs it, and the roots of a client that cannot be asked between calls.
func (c *calling) askFirst() error {
	question, err := c.question(c.tool.Tool)
	if err != nil || !c.back.Resumable() {
		return c.approve(c.tool.Tool)
	}
	questions := sdk.InputRequestMap{}
	if question != nil {
		questions[approvalKey] = question
	}
	if c.back.HasRoots() && (question != nil || c.client.rootsAreOld()) {
		questions[rootsKey] = &sdk.ListRootsParams{} //nolint:staticcheck // servers still ask
	}
	replies, err := c.back.AskFirst(questions)
	if err != nil {
		return err
	}
	if listed, ok := replies[rootsKey].(*sdk.ListRootsResult); ok && c.client.keepRoots(listed.Roots) { //nolint:staticcheck // likewise
		c.pool.RootsChanged()
	}
	if question == nil {
		return nil
	}
	reply, _ := replies[approvalKey].(*sdk.ElicitResult)
	return c.decided(reply)
}

// approve asks in the course of the call. It is also given the tool as the running backend lists it, whose marks may be newer.
func (c *calling) approve(t backend.Tool) error {
	question, err := c.question(t)
	if question == nil {
		return err
	}
	reply, err := c.back.Elicit(c.ctx, question)
	if err != nil {
		return fmt.Errorf("%s was not called: asking the user for approval failed: %w", md.Code(c.tool.String()), err)
	}
	return c.decided(reply)
}

func (c *calling) decided(reply *sdk.ElicitResult) error {
	if c.Approved = reply != nil && reply.Action == "accept"; !c.Approved {
		return fmt.Errorf("%s was not called: the user declined. Do not try it again unless they ask", md.Code(c.tool.String()))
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
