// `--tracker`, with the real `gh` and `glab`.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { BINARY, Sandbox } from "./sandbox.mjs";
import { startTracker } from "./trackers.mjs";

const refuse = (status, message) => (response) => response.writeHead(status).end(JSON.stringify({ message }));

for (const program of ["gh", "glab"]) {
  async function project(context) {
    const sandbox = new Sandbox(context);
    const mock = await startTracker(context, sandbox, program);
    const [plan, request] = program === "gh" ? ["issues/1", `${mock.project}/pull/9`] : ["-/issues/1", "!9"];
    const steps = ["Add the worker (#2)", "Add retries, acme/shop#3", `Land ${request}`, "Deploy after #2", "Look at #404"];
    const content = ["--plan", `${mock.project}/${plan}`, "--blocked", "Waiting for #5", ...steps.flatMap((step) => ["--next", step])];
    sandbox.run(BINARY, "save", "--format", "briefing", "--goal", "Export invoices", ...content);
    const run = (...words) => sandbox.runAside([BINARY, ...words]);
    return { sandbox, mock, run, json: async (...words) => JSON.parse(await run(...words, "--json")) };
  }

  test(`${program}: resume and check go by the tracker, and only when asked`, async (context) => {
    const { mock, run, json } = await project(context);
    assert.deepEqual([(await json("resume")).tickets, (await json("check")).summary.warnings, mock.requests], [[], 0, []]);

    const resumed = await json("resume", "--tracker");
    assert.deepEqual(resumed.next, ["Add retries, acme/shop#3", "Deploy after #2", "Look at #404"]);
    assert.deepEqual(resumed.blocked, ["[acme/shop#5 is closed] Waiting for #5"]);
    assert.deepEqual(resumed.warnings, ["there is no ticket acme/shop#404, or it is private"]);
    assert.deepEqual(
      resumed.tickets.map(({ url, role, state }) => `${url.split("/").at(-1)} ${role} ${state}`),
      ["1 plan open", "2 step closed", "3 step open", "9 step merged", "5 blocker closed", "4 child open"],
    );
    const text = await run("resume", "--tracker");
    assert.match(text, /Export invoices \(open, 1 of 3 sub-issues closed\)[^]*no step names:\n {2}- \[suspicious\] Cap the queue/);
    assert.ok(!text.includes("\u001b"));
    const { files } = await json("check", "--tracker");
    assert.deepEqual(files[0].findings.map((finding) => finding.rule), ["done-in-tracker", "done-in-tracker", "unknown-ticket"]);
  });

  test(`${program}: save posts once agreed, edits that comment later, and leaks nothing`, async (context) => {
    const { sandbox, mock, run } = await project(context);
    const done = `Told @acme about ${sandbox.path("src/worker.py")} and ${sandbox.path("~/notes.txt")}\n/close`;
    const save = (...words) => run("save", "--add", "--tracker", ...words);
    assert.match(await save("--done", done, "--note", "Ask about the budget"), /\*\*Remaining\*\*[^]*Not posted/);
    assert.equal(mock.comments.size, 0);
    assert.match(await save("--yes", "--next", "Ship it"), /Posted on/);
    assert.match(await save("--yes", "--next", "Tell them"), /Edited/);
    const [comment, ...others] = mock.comments.values();
    assert.deepEqual(others, []);
    assert.match(comment, /Done[^]*about src\/worker.py[^]*Remaining[^]*Tell them[^]*Blocked[^]*Waiting/);
    for (const leak of ["@acme", sandbox.home, sandbox.root, "budget", "\n/close"]) assert.ok(!comment.includes(leak), leak);

    // Another machine has no record of it, a colleague has a comment with the same mark, and the project has a new name.
    rmSync(`${sandbox.environment.XDG_STATE_HOME}/checkpoint-lsp`, { recursive: true });
    Object.assign(mock, { isRenamed: true, others: [[1, comment]] });
    assert.match(await save("--yes", "--next", "Add `@types/node`"), /Edited/);
    assert.deepEqual([...mock.comments.values()].map((text) => text.includes("`@types/node`")), [true]);

    mock.comments.clear();
    assert.match(await save("--yes", "--next", "Rest"), /Posted on/);
    mock.failure = refuse(500, "Out of order");
    assert.match(await save("--yes", "--next", "Try later"), /may not have been posted/);
    assert.match(await run("resume"), /Try later/);
  });

  for (const [cause, breakIt, isPartial] of [
    [/not installed/, ({ sandbox }) => rmSync(sandbox.path(`~/bin/${program}`))],
    [/no valid login/, ({ mock }) => (mock.failure = refuse(401, "401 Unauthorized"))],
    [/cannot be reached/, ({ mock }) => mock.close()],
    [/rate limit/, ({ mock }) => (mock.failure = program === "gh" ? refuse(403, "API rate limit exceeded") : refuse(429, "Retry later"))],
    [/reply is empty/, ({ mock }) => (mock.failure = (response) => response.end())],
    [/did not answer in time/, ({ mock }) => (mock.failure = () => {})],
    [/paged, with 3 of 103/, ({ mock }) => (mock.laterPages = 100), true],
    [program === "gh" ? /too old to list sub-issues/ : /'workItems' doesn't exist/, ({ mock }) => (mock.isOld = true), true],
  ]) {
    test(`${program}: ${cause.source} is said, and resume goes on`, async (context) => {
      const made = await project(context);
      breakIt(made);
      const resumed = await made.json("resume", "--tracker");
      assert.match(resumed.warnings.join("\n"), cause);
      assert.deepEqual([resumed.next.length, resumed.drift.commits], [isPartial ? 3 : 5, 0]);
      assert.equal(resumed.findings.some((finding) => finding.rule === "unknown-ticket"), Boolean(isPartial));
    });
  }
}

test("gh: without any login it says so", async (context) => {
  const sandbox = new Sandbox(context);
  await startTracker(context, sandbox, "gh");
  delete sandbox.environment.GH_TOKEN;
  sandbox.run(BINARY, "save", "--goal", "Export invoices", "--next", "Mend #2");
  assert.match(await sandbox.runAside([BINARY, "resume", "--tracker"]), /no valid login/);
});
