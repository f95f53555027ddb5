// How each real agent is pointed at the scripted model, given its user's approval, and made to call a tool.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { startModel } from "./model.mjs";

const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
export const CLAUDE = installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`);
export const OPENCODE = installed(`opencode-linux-${process.arch}/bin/opencode`);
const CODEX = installed(".bin/codex");

/** What Codex's user does in its review of hooks. */
async function codexTrust(sandbox) {
  const server = spawn(CODEX, ["app-server"], { cwd: sandbox.root, env: sandbox.environment, stdio: ["pipe", "pipe", "ignore"] });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: "initialize", params: { clientInfo: { name: "test", version: "1" } } });
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [sandbox.root] } });
    if (id !== 2) continue;
    server.stdin.end();
    const hooks = result.data.flatMap((entry) => entry.hooks);
    return hooks.map((hook) => `[hooks.state.${JSON.stringify(hook.key)}]\ntrusted_hash = "${hook.currentHash}"\n`).join("");
  }
  assert.fail("Codex listed no hooks");
}

export const AGENTS = {
  claude: {
    write: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
    shell: (command) => ({ tool: "Bash", input: { command } }),
    ours: (name, input) => ({ tool: `mcp__checkpoint__${name}`, input }),
    async start(sandbox, url) {
      sandbox.write("~/.claude/settings.json", { enabledMcpjsonServers: ["checkpoint"] });
      return {
        command: [CLAUDE, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__checkpoint", "-p"],
        variables: {
          ANTHROPIC_BASE_URL: url,
          ANTHROPIC_API_KEY: "dummy",
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
          DISABLE_AUTOUPDATER: "1",
        },
      };
    },
  },
  codex: {
    write(path, content) {
      const added = content.trimEnd().replace(/^/gm, "+");
      return { tool: "apply_patch", input: `*** Begin Patch\n*** Add File: ${path}\n${added}\n*** End Patch\n` };
    },
    shell: (cmd) => ({ tool: "exec_command", input: { cmd, yield_time_ms: 30_000 } }),
    ours: (name, input) => ({ tool: name, namespace: "mcp__checkpoint", input }),
    async start(sandbox, url) {
      const settings = `model = "gpt-5.5"
        model_provider = "scripted"
        model_auto_compact_token_limit = 100000
        check_for_update_on_startup = false
        analytics.enabled = false
        model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses" }
        projects.${JSON.stringify(sandbox.root)}.trust_level = "trusted"\n`;
      sandbox.write("~/.codex/config.toml", settings);
      sandbox.write("~/.codex/config.toml", settings + (await codexTrust(sandbox)));
      return { command: [CODEX, "exec", "-s", "workspace-write"] };
    },
  },
  gemini: {
    write: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
    shell: (command) => ({ tool: "run_shell_command", input: { command } }),
    ours: (name, input) => ({ tool: `mcp_checkpoint_${name}`, input }),
    async start(sandbox, url) {
      sandbox.write("~/.gemini/trustedFolders.json", { [sandbox.root]: "TRUST_FOLDER" });
      sandbox.write("~/.gemini/settings.json", {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      });
      return {
        command: [installed(".bin/gemini"), "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p"],
        variables: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "dummy" },
      };
    },
  },
  copilot: {
    write: (path, file_text) => ({ tool: "create", input: { path, file_text } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
    ours: (name, input) => ({ tool: `checkpoint-${name}`, input }),
    async start(sandbox, url) {
      sandbox.write("~/.copilot/config.json", { trustedFolders: [sandbox.root] });
      return {
        command: [installed(".bin/copilot"), "--allow-all-tools", "-p"],
        variables: {
          COPILOT_OFFLINE: "true",
          COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
          COPILOT_MODEL: "scripted",
          COPILOT_AUTO_UPDATE: "false",
        },
      };
    },
  },
  opencode: {
    write: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
    shell: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
    ours: (name, input) => ({ tool: `checkpoint_${name}`, input }),
    async start(sandbox, url) {
      const models = { scripted: { limit: { context: 100_000, output: 1000 } } };
      const scripted = { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1`, apiKey: "dummy" }, models };
      sandbox.write("~/.config/opencode/opencode.json", { provider: { scripted }, model: "scripted/scripted" });
      const off = ["MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"];
      return {
        command: [OPENCODE, "run"],
        variables: { ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])), npm_config_offline: "true" },
      };
    },
  },
};

/** Runs one session, and gives what the model was sent at each turn. */
export async function session(sandbox, name, steps, words = ["Go on"]) {
  const model = await startModel(steps);
  try {
    const { command, variables } = await AGENTS[name].start(sandbox, model.url);
    const output = await sandbox.runAside([...command, ...words], variables);
    assert.ok(model.turns.length >= steps.length, `${name} took ${model.turns.length} turns: ${output}`);
    return model.turns;
  } finally {
    model.close();
  }
}

/** Runs a session that takes `steps`, and is then refused by its model, or killed as it waits for that. */
export async function cutOffSession(sandbox, name, steps, request, how) {
  let agent;
  // Some write their log a moment after they ask.
  const kill = () => setTimeout(() => process.kill(-agent.pid, "SIGKILL"), 2000);
  const model = await startModel([...steps, how === "killed" ? { instead: kill } : { refuses: true }]);
  try {
    const { command, variables } = await AGENTS[name].start(sandbox, model.url);
    const output = await sandbox.runAside([...command, request], variables, (child) => (agent = child));
    assert.ok(model.turns.length > steps.length, `${name} took ${model.turns.length} turns: ${output}`);
  } finally {
    model.close();
  }
}
