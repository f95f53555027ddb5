// A repository and a home folder of a test's own, and programs run in them.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

export const BINARY = process.env.CHECKPOINT_LSP_BINARY;
assert.ok(BINARY, "CHECKPOINT_LSP_BINARY must name the binary");

export class Sandbox {
  constructor(test) {
    const base = realpathSync(mkdtempSync(join(tmpdir(), "agents-")));
    test.after(() => rmSync(base, { recursive: true, force: true }));
    [this.root, this.home] = [join(base, "shop"), join(base, "home")];
    const folders = { HANDOFFS: "handoffs", XDG_CONFIG_HOME: ".config", XDG_STATE_HOME: "state", XDG_DATA_HOME: "data", XDG_CACHE_HOME: "cache" };
    this.environment = {
      ...Object.fromEntries(Object.entries(folders).map(([name, folder]) => [name, join(this.home, folder)])),
      PATH: [dirname(BINARY), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
      HOME: this.home,
      GIT_CONFIG_NOSYSTEM: "1",
    };
    this.write("~/.gitconfig", "[user]\nname = test\nemail = test@example.com\n");
    this.write("src/worker.py", "def work(): ...\n");
    this.run("sh", "-c", "git init -q -b main && git add -A && git commit -q -m 'Add the worker'");
  }

  path(path) {
    return resolve(this.root, path.replace(/^~/, this.home));
  }

  read(path) {
    return readFileSync(this.path(path), "utf8");
  }

  write(path, content) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), typeof content === "string" ? content : JSON.stringify(content));
  }

  run(program, ...words) {
    const result = spawnSync(program, words, { cwd: this.root, env: this.environment, encoding: "utf8" });
    assert.equal(result.status, 0, result.stdout + result.stderr);
    return result.stdout;
  }

  /** For a program that needs a mock, which runs in this process. With `onStart`, it may end in any way. */
  async runAside([program, ...words], variables = {}, onStart) {
    const env = { ...this.environment, ...variables };
    const child = spawn(program, words, { cwd: this.root, env, stdio: ["ignore", "pipe", "pipe"], timeout: 120_000, detached: true });
    onStart?.(child);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (output += data));
    const [status] = await once(child, "close");
    assert.ok(status === 0 || onStart, output);
    return output;
  }
}
