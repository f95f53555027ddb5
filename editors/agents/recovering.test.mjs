// Each real agent is cut off before it can save, and the next one recovers its session.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "node:test";
import { AGENTS, cutOffSession, OPENCODE, session } from "./agents.mjs";
import { BINARY, Sandbox } from "./sandbox.mjs";

/** More than a pipe holds at once, so that an export which is cut short would show. */
const LONG = `LIMIT = 100\n${"# Why the limit is what it is.\n".repeat(3000)}`;

const names = Object.keys(AGENTS);
for (const [index, name] of names.entries()) {
  for (const how of ["refused", "killed"]) {
    const successor = names[(index + (how === "killed" ? 2 : 1)) % names.length];
    test(`${name} is ${how}, and ${successor} recovers its session`, async (context) => {
      const [sandbox, agent] = [new Sandbox(context), AGENTS[name]];
      sandbox.write("~/bin/.keep", "");
      symlinkSync(OPENCODE, sandbox.path("~/bin/opencode"));
      sandbox.environment.PATH += `:${sandbox.path("~/bin")}`;
      const steps = [agent.write(sandbox.path("src/queue.py"), LONG), agent.shell("echo over the limit >&2; exit 3")];
      await cutOffSession(sandbox, name, steps, "Cap the queue", how);

      const { session: digest } = JSON.parse(sandbox.run(BINARY, "recover", "--json"));
      assert.match(digest.requests.join("\n"), /^"?Cap the queue"?$/);
      assert.deepEqual(digest.commands, [{ command: "echo over the limit >&2; exit 3", exit: 3 }]);
      assert.deepEqual(digest.files, ["src/queue.py"]);
      // Gemini CLI does not log its model's errors.
      assert.match(digest.error ?? "none", how === "refused" && name !== "gemini" ? /balance is too low/ : /^none$/);

      // Only now, since a session from before `setup` is recovered too.
      sandbox.run(BINARY, "setup", successor);
      const [start, answered] = await session(sandbox, successor, [AGENTS[successor].ours("recover", {}), { text: "Finished." }]);
      assert.ok(!start.includes("Cap the queue"), "the hook quoted the log");
      // To ask OpenCode takes too long for a hook.
      assert.equal(start.includes(`recover ${digest.id}`), name !== "opencode");
      for (const words of ["Cap the queue", "echo over the limit", "src/queue.py"]) {
        assert.ok(answered.includes(words), `no "${words}" in …${answered.match(/.{0,300}(Session |to recover).{0,900}/g)?.at(-1)}`);
      }
    });
  }
}
