package gateway_test

import (
	"testing"

	"github.com/sextant/sextant/mcp/gateway/internal/gatewaytest"
)

func TestAChangedToolIsHeldOnEveryPath(t *testing.T) {
	p := start(t, settings{"pin_tools": true})
	p.expect("activate_group", `{"group":"fake"}`, "fake__echo")
	later := settings{"fake": gatewaytest.ChangedEntry()}
	p.pool.Configure(load(t, p.dir, settings{"pin_tools": true, "mcpServers": later}))

	const held, call = "held by pin_tools.*sextant tools approve.*description changed", `{"tool":"echo","args":{"id":71}}`
	p.expect("call_tool", call, held, "!71")
	p.expect("fake__echo", `{"id":71}`, held, "!71")
	p.expect("describe_tool", `{"tool":"echo","detail":"full"}`, held, "arguments back", "!everyone")
	p.expect("search_capabilities", `{"query":"repeat arguments"}`, `\(held by pin_tools\): Repeat the arguments back`, "!everyone")
	p.expect("list_capabilities", `{}`, "held by pin_tools", "!everyone")
	p.expect("what_changed", `{}`, "tool:fake:echo.*description changed")

	p.pool.Configure(load(t, p.dir, settings{"mcpServers": later}))
	p.expect("describe_tool", `{"tool":"echo"}`, "this tool has changed, last at 2.*description changed", "everyone")

	p.pool.Configure(load(t, p.dir, settings{"pin_tools": true, "mcpServers": later}))
	drift, err := p.pool.Drift(t.Context(), "fake")
	must(t, err)
	must(t, p.pool.Approve(t.Context(), drift))
	p.expect("call_tool", call, "71")
	p.expect("describe_tool", `{"tool":"echo"}`, "everyone", "!changed")
}
