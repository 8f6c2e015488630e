"""An MCP server whose answers are valid, and easy to spoil on the way."""

import json
import sys
from typing import Any

ANSWERS: dict[str, Any] = {
    "initialize": {
        "protocolVersion": "2025-11-25",
        "capabilities": {"tools": {}, "resources": {}},
        "serverInfo": {"name": "odd", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "rows", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [], "structuredContent": [1, 2]},
    "resources/list": {"resources": [{"uri": "file:///empty", "name": "empty"}]},
    "resources/templates/list": {"resourceTemplates": []},
    "resources/read": {"contents": [{"uri": "file:///empty", "text": ""}]},
}

for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": ANSWERS.get(message["method"], {})}), flush=True)
