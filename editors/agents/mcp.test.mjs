// `checkpoint-lsp mcp` with the protocol's official client, in both of its generations.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BINARY, Sandbox } from "./sandbox.mjs";

test("a save goes on with the checkpoint that was resumed by name", async (context) => {
  for (const format of ["briefing", "context", "timestamped"]) {
    const [sandbox, client] = [new Sandbox(context), new Client({ name: "test", version: "1" })];
    for (const topic of ["export", "import"]) sandbox.run(BINARY, "save", topic, "--format", format, "--goal", topic, "--next", `Test the ${topic}`);
    await client.connect(new StdioClientTransport({ command: BINARY, args: ["mcp"], cwd: sandbox.root, env: sandbox.environment }));
    context.after(() => client.close());
    await client.callTool({ name: "resume", arguments: { name: "export" } });
    const saved = await client.callTool({ name: "save", arguments: { next: ["Ship it"] } });
    assert.deepEqual(JSON.parse(sandbox.run(BINARY, "resume", "--json", saved.structuredContent.path)).next, ["Test the export", "Ship it"]);
  }
});

for (const [mode, version] of [["legacy", /^2025-/], ["auto", /^2026-07-28$/]]) {
  test(`every tool answers in text and in structure (${mode})`, async (context) => {
    const [sandbox, client] = [new Sandbox(context), new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } })];
    await client.connect(new StdioClientTransport({ command: BINARY, args: ["mcp"], cwd: sandbox.home, env: sandbox.environment }));
    context.after(() => client.close());
    assert.match(client.getNegotiatedProtocolVersion(), version);
    const { tools } = await client.listTools();
    assert.deepEqual(tools.map((tool) => tool.name), ["resume", "save", "check", "list", "search", "recover"]);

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
