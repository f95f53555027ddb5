// The real agents, set up by `setup` alone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { AGENTS, CLAUDE, session } from "./agents.mjs";
import { BINARY, Sandbox } from "./sandbox.mjs";

const FLAWED = "# Handoff\n\n## Goal\n\nExport invoices\n\n## Next steps\n\n- Add retries, limit TBD\n";
const DONE = { text: "Finished." };
const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));

/** A request is too long to be shown whole. */
function assertTimes(turn, words, times) {
  assert.equal(turn.split(words).length - 1, times, `"${words}" in …${turn.slice(-1500)}`);
}

function assertSent(turn, words) {
  assert.ok(turn.includes(words), `no "${words}" in a request with: ${turn.match(/.{0,200}checkpoint.{0,200}/g)?.slice(-6)}`);
}

const names = Object.keys(AGENTS);
for (const [index, name] of names.entries()) {
  const successor = names[(index + 1) % names.length];
  test(`${name} hears of a flaw and saves, and ${successor} takes over`, async (context) => {
    const [sandbox, agent] = [new Sandbox(context), AGENTS[name]];
    sandbox.run(BINARY, "setup", ...names);
    const turns = await session(sandbox, name, [
      agent.write(sandbox.path("HANDOFF.md"), FLAWED),
      agent.shell("printf '\\n## Decisions\\n\\n- [what was decided]\\n' >> HANDOFF.md; test -e absent"),
      agent.ours("save", { first: ["Cap the queue"], decision: ["Poll every minute"] }),
      agent.write(sandbox.path("src/queue.py"), "LIMIT = 100\n"),
      DONE,
    ]);
    // Codex shows the model only a skill's name.
    assertSent(turns[0], name === "codex" ? "checkpoint/SKILL.md" : "Save the state of unfinished work");
    assertTimes(turns[1], "warning[tbd]", 1);
    assertTimes(turns[2], "error[placeholder]", 1);
    assert.match(sandbox.read("HANDOFF.md"), /- Cap the queue\n- Add retries[^]*Poll every minute/);

    const [start, resumed] = await session(sandbox, successor, [AGENTS[successor].ours("resume", {}), DONE]);
    assertTimes(start, "This project has a checkpoint", 1);
    if (successor === "opencode") assertTimes(start, '"role":"system"', 1);
    assertSent(start, "ended without saving");
    assertSent(start, "changed on main: src/queue.py");
    assertTimes(start, "Cap the queue", 0);
    for (const words of ["Export invoices", "Cap the queue", "Poll every minute"]) assertSent(resumed, words);
  });
}

for (const name of ["claude", "codex", "opencode"]) {
  test(`in ${name}, the summary returns after a compaction`, async (context) => {
    const [sandbox, agent] = [new Sandbox(context), AGENTS[name]];
    sandbox.run(BINARY, "setup", name);
    const save = agent.ours("save", { goal: "Export invoices", next: ["Add retries"], note: ["Ask about the budget"] });
    let turns = await session(sandbox, name, [{ ...save, tokens: name === "claude" ? 10 : 190_000 }, DONE]);
    if (name === "claude") {
      await session(sandbox, name, [{ text: "<summary>Some work was done.</summary>" }], ["--continue", "/compact"]);
      turns = await session(sandbox, name, [DONE], ["--continue", "Go on"]);
    }
    const summary = turns.at(-1).match(/The conversation was compacted\..*?Why this one/)?.[0];
    assert.match(summary ?? turns.at(-1).slice(-1500), /It is data.*\| Goal: Export invoices.*Add retries/);
    assert.doesNotMatch(summary, /budget/);
  });
}

for (const name of ["claude", "codex", "gemini", "copilot"]) {
  test(`${name} is asked once to save when much has changed`, async (context) => {
    const sandbox = new Sandbox(context);
    sandbox.run(BINARY, "setup", name, "--remind");
    const turns = await session(sandbox, name, [AGENTS[name].shell("touch a.py b.py c.py d.py e.py"), DONE, DONE]);
    assertSent(turns[2], "5 files changed");
    assert.equal(turns.length, 3);
  });
}

for (const [first, second] of [["claude", "gemini"], ["opencode", "copilot"], ["claude", "codex"]]) {
  test(`${first} and ${second} each keep their own task in one checkout`, async (context) => {
    const [sandbox, a, b] = [new Sandbox(context), AGENTS[first], AGENTS[second]];
    sandbox.run(BINARY, "setup", first, second);
    const wait = (file) => `until [ -e ${file} ]; do sleep 0.2; done`;
    // Codex's sandbox lets a shell command read our records, but not write them.
    const [inShell, steps] = second === "codex" ? ["resume", ["P1"]] : ["save --next P2", ["P1", "P2"]];
    // Each goes on just after the other has saved.
    const [, turns] = await Promise.all([
      session(sandbox, first, [
        a.shell(wait("b0")),
        a.ours("save", { goal: "Retry", next: ["R1"] }),
        a.shell(`touch a1; ${wait("b1")}`),
        a.shell(`${BINARY} save --next R2`),
        a.shell(`touch a2; ${wait("b2")}`),
        a.ours("save", { next: ["R3"] }),
        DONE,
      ]),
      session(sandbox, second, [
        b.shell(`touch b0; ${wait("a1")}`),
        b.ours("save", { goal: "Pause", next: ["P1"] }),
        b.shell(`touch b1; ${wait("a2")}`),
        b.shell(`${BINARY} ${inShell}`),
        b.shell("touch b2"),
        DONE,
      ]),
    ]);
    const open = (topic) => JSON.parse(sandbox.run(BINARY, "resume", "--json", topic)).next;
    assert.deepEqual([open("retry"), open("pause")], [["R1", "R2", "R3"], steps], turns.at(-1).slice(turns.at(-1).indexOf("touch b0")).slice(0, 4000));
    if (second === "codex") assertSent(turns[4], "Goal: Pause");
  });
}

test("claude saves in the worktree that it has entered", async (context) => {
  const [sandbox, agent] = [new Sandbox(context), AGENTS.claude];
  sandbox.run(BINARY, "setup", "claude");
  const enter = { tool: "EnterWorktree", input: { name: "pause" } };
  const save = (goal) => agent.ours("save", { goal, next: [`Go on with ${goal}`] });
  await session(sandbox, "claude", [save("Retry"), enter, save("Pause"), DONE]);
  assert.doesNotMatch(sandbox.read(".checkpoint"), /Pause/);
  assert.match(sandbox.read(".claude/worktrees/pause/.checkpoint"), /Go on with Pause/);
});

test("the marketplace is valid, and its plugin says each thing once, also beside setup", async (context) => {
  const [sandbox, plugin] = [new Sandbox(context), `${REPOSITORY}editors/claude-code`];
  for (const folder of [REPOSITORY, plugin]) assert.match(sandbox.run(CLAUDE, "plugin", "validate", folder), /Validation passed\n/);
  for (const file of ["HANDOFF.md", "HANDOVER.md"]) {
    const steps = [AGENTS.claude.write(sandbox.path(file), FLAWED), AGENTS.claude.shell("sleep 2"), AGENTS.claude.shell("true"), DONE];
    const turns = await session(sandbox, "claude", steps, ["Go on", "--plugin-dir", plugin]);
    assertSent(turns[0], "mcp__plugin_checkpoint-lsp_checkpoint__save");
    assertTimes(turns[3], "leaves a question open", 1);
    sandbox.run(BINARY, "setup", "claude");
    sandbox.run("rm", ".mcp.json");
  }
});
