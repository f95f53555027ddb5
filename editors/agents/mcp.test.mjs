// `checkpoint-lsp mcp` with the protocol's official client, in both of its generations.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY, Sandbox } from "./sandbox.mjs";

for (const [mode, version] of [["legacy", /^2025-/], ["auto", /^2026-07-28$/]]) {
  test(`every tool answers in text and in structure (${mode})`, async (context) => {
    const [sandbox, client] = [new Sandbox(context), new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } })];
    await client.connect(new StdioClientTransport({ command: BINARY, args: ["mcp"], cwd: sandbox.home, env: sandbox.environment }));
    context.after(() => client.close());
    assert.match(client.getNegotiatedProtocolVersion(), version);
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name), ["resume", "save", "check", "list", "search"]);

    for (const [name, input, expected] of [
      ["save", { goal: "Export invoices", next: ["Add retries, limit TBD"], note: ["Ask about the budget"] }, /leaves a question open/],
      ["resume", {}, /Add retries/],
      ["check", {}, /leaves a question open/],
      ["list", {}, /Export invoices/],
      ["search", { text: "a" }, /Add retries/],
    ]) {
      const result = await client.callTool({ name, arguments: { ...input, path: sandbox.root } });
      for (const answer of [result.content[0].text, JSON.stringify(result.structuredContent)]) {
        assert.match(answer, expected);
        assert.doesNotMatch(answer, /budget/);
      }
    }
  });
}
