// This program makes tool calls with the official MCP client, and prints their progress and results. The Go tests
// in deploy/e2e/clients run it as: mcpcalls.ts CALLS FOLDER COMMAND [ARGUMENT...]
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [calls = "[]", cwd = ".", command = "", ...args] = process.argv.slice(2);
const client = new Client({ name: "agent", version: "1" });
await client.connect(new StdioClientTransport({ command, args, cwd }));

// The client checks a result against the tool's output schema only if it has listed the tools.
await client.listTools();
for (const call of JSON.parse(calls)) {
  const result = await client.callTool(call, undefined, { onprogress: ({ message }) => console.log(message) });
  console.log(JSON.stringify(result));
}
await client.close();
