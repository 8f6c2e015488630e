// Calls tools through the official TypeScript MCP clients, and prints what came back.
//
// Usage: client.mjs CALLS sse|http|stateless URL, or client.mjs CALLS stdio COMMAND...
// CALLS is a JSON list of {name, arguments}, or of {uri} to read a resource, or of
// {prompt, arguments}. Editors embed version 1 of the
// client; only version 2 speaks the stateless revision.
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [calls, kind, target, ...args] = process.argv.slice(2);
const info = { name: "sextant-test", version: "1" };

const client = kind === "stateless" ? new v2.Client(info, { versionNegotiation: { mode: "auto" } }) : new Client(info);
const transports = {
  sse: () => new SSEClientTransport(new URL(target)),
  http: () => new StreamableHTTPClientTransport(new URL(target)),
  stateless: () => new v2.StreamableHTTPClientTransport(new URL(target)),
  stdio: () => new StdioClientTransport({ command: target, args, env: process.env }),
};
const transport = transports[kind]();
await client.connect(transport);

const tools = (await client.listTools()).tools.map((tool) => tool.name);
const results = [];
for (const call of JSON.parse(calls)) {
  if (call.uri) {
    results.push({ whole: await client.readResource({ uri: call.uri }) });
  } else if (call.prompt) {
    results.push({ whole: await client.getPrompt({ name: call.prompt, arguments: call.arguments }) });
  } else {
    const whole = await client.callTool(call);
    results.push({ text: whole.content.map((part) => part.text).join(""), isError: whole.isError ?? false, whole });
  }
}
console.log(JSON.stringify({ version: transport.protocolVersion ?? "", tools, results }));
await client.close();
