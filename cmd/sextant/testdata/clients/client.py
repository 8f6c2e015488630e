"""Call tools through the official Python MCP client, and print what came back.

Usage: client.py CALLS sse|http|stateless URL, or client.py CALLS stdio COMMAND...
CALLS is a JSON list of {"name", "arguments"}, or of {"uri"} to read a resource.
"""

import asyncio
import json
import os
import sys

from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters
from mcp.types import TextContent


def connect(transport: str, target: list[str]) -> Client:
    if transport == "stdio":
        return Client(StdioServerParameters(command=target[0], args=target[1:], env=dict(os.environ)))
    if transport == "sse":
        return Client(sse_client(target[0]))
    return Client(target[0], mode="auto" if transport == "stateless" else "legacy")


async def main() -> None:
    async with connect(sys.argv[2], sys.argv[3:]) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        results: list[dict[str, object]] = []
        for call in json.loads(sys.argv[1]):
            if "uri" in call:
                results.append({"whole": (await client.read_resource(call["uri"])).model_dump(mode="json")})
                continue
            result = await client.call_tool(call["name"], call["arguments"])
            text = "".join(part.text for part in result.content if isinstance(part, TextContent))
            results.append({"text": text, "isError": result.is_error})
        json.dump({"version": client.protocol_version, "tools": tools, "results": results}, sys.stdout)


if __name__ == "__main__":
    asyncio.run(main())
