"""A server that the gateway's tests import."""

from mcp.server.mcpserver import MCPServer

mcp = MCPServer("ledger")


@mcp.tool()
def total(amounts: list[int]) -> int:
    """Add up the amounts of some invoices."""
    return sum(amounts)
