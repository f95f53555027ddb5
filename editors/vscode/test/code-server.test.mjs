// The packaged extension in the real VS Code: code-server, driven through headless Chromium.
// SCREENSHOTS names a folder to keep pictures in.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

const base = realpathSync(mkdtempSync(join(tmpdir(), "checkpoint-vscode-")));
const folders = { HOME: "home", HANDOFFS: "handoffs", XDG_CONFIG_HOME: "config", XDG_STATE_HOME: "state", XDG_DATA_HOME: "data", XDG_CACHE_HOME: "cache" };
const env = { PATH: process.env.PATH, EXTENSIONS_GALLERY: "{}", ...Object.fromEntries(Object.entries(folders).map(([name, folder]) => [name, join(base, folder)])) };
const own = ["--config", join(base, "config.yaml"), "--user-data-dir", join(base, "user"), "--extensions-dir", join(base, "extensions")];
const servers = [];
let browser, trusting;

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function serve(...flags) {
  const quiet = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  const server = spawn("code-server", [...own, ...quiet, ...flags], { env, detached: true, stdio: ["ignore", "pipe", "inherit"] });
  servers.push(server);
  let log = "";
  server.stdout.on("data", (chunk) => (log += chunk));
  while (!/listening on http:\/\/([\d.:]+)/.test(log)) {
    await once(server.stdout, "data");
  }
  return /listening on http:\/\/([\d.:]+)/.exec(log)[1];
}

before(async () => {
  write(join(base, "config.yaml"), "auth: none\n");
  write(join(base, "user/User/settings.json"), JSON.stringify({
    "workbench.startupEditor": "none",
    "chat.disableAIFeatures": true,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "security.workspace.trust.startupPrompt": "never",
    "editor.minimap.enabled": false,
    "files.autoSave": "off",
    "git.enabled": false,
  }));
  execFileSync("code-server", [...own, "--install-extension", "checkpoint-lsp.vsix"], { env });
  trusting = await serve("--disable-workspace-trust");
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  // Nothing but the server under test can be reached.
  browser = await chromium.launch({ executablePath, env, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
}, { timeout: 120_000 });

after(async () => {
  await browser?.close();
  for (const server of servers) {
    process.kill(-server.pid, "SIGKILL");
    await once(server, "exit");
  }
  rmSync(base, { recursive: true, force: true, maxRetries: 5 });
});

/** Opens `file` in a copy of the example project, with `changes` written over it. */
async function open(context, file, changes = {}, host = trusting) {
  const root = join(mkdtempSync(join(base, "project-")), "shop");
  cpSync("../../examples/shop", root, { recursive: true });
  Object.entries(changes).forEach(([path, text]) => write(join(root, path), text));
  const page = await browser.newPage({ viewport: { width: 1180, height: 760 } });
  page.setDefaultTimeout(60_000);
  const picture = (name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  context.after(async () => {
    await picture(context.name.replaceAll(" ", "-"));
    await page.close();
  });
  const payload = JSON.stringify([["openFile", `vscode-remote://${host}${join(root, file)}`]]);
  await page.goto(`http://${host}/?folder=${root}&payload=${encodeURIComponent(payload)}`);
  const see = (selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
  const palette = async (title) => {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(`>${title}`);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
  };
  return { root, page, see, palette, picture };
}

test("findings, completion, save and resume", async (context) => {
  const { root, page, see, palette, picture } = await open(context, ".checkpoint");
  await see(".squiggly-warning");
  await page.click('[id="status.problems"]');
  await see(".markers-panel .monaco-list-row", "missing-path");
  await see(".codelens-decoration a", "Resume");
  await see(".statusbar-item", /Checkpoint \d+d ago/);
  await page.click('.pane-header[aria-label="Checkpoints Section"]');
  await see(".pane-body .monaco-list-row", "Moving invoice export");

  await page.locator(".view-line", { hasText: "retries are left" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type("\n- `plan-", { delay: 50 });
  await see(".suggest-widget.visible .monaco-list-row", "plan-009");
  await picture("completion");
  await page.keyboard.press("Enter");
  await page.keyboard.press("End");
  await page.keyboard.type(" in `", { delay: 50 });
  await see(".suggest-widget.visible .monaco-list-row", "src/");
  await page.keyboard.type("expjob", { delay: 50 });
  await see(".suggest-widget.visible .monaco-list-row.focused", "src/export/jobs.py");
  await page.keyboard.press("Enter");

  await palette("Checkpoint: Save");
  await see(".notification-list-item-message", "Saved .checkpoint");
  assert.match(readFileSync(join(root, ".checkpoint"), "utf8"), /checkpoint-lsp: saved[^]*\n- `plan-012` in `src\/export\/jobs.py`\n/);
  await see(".statusbar-item", "Checkpoint just now");

  await palette("Checkpoint: Resume");
  await see(".view-line", /Goal:.Moving.invoice.export/);
  await picture("resume");
  await palette("Checkpoint: Search history");
  await see(".quick-input-title", "Search this project");
  await page.keyboard.type("ask finance\n");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "how far back" }).click();
  await see(".tab.active", "export-retention");
});

test("migration, and a choice between topics", async (context) => {
  const topic = "---\ntopic: search\nupdated: 2026-04-01\n---\n\n## Goal\n\nSearch by invoice number.\n\n## Current State\n\nNone\n";
  const old = "# Checkpoint\n\n- **Activity:** Export invoices\n- **Date:** 2026-02-10\n";
  const { page, see, palette } = await open(context, ".checkpoint", { ".checkpoint": old, "docs/context/checkpoints/2026-04-01-search.md": topic });
  await see(".squiggly-warning");
  await palette("Checkpoint: Migrate");
  await see(".view-line", /##.Session.focus/);
  await palette("Checkpoint: Restart server");
  await see(".codelens-decoration a", "Resume");
  await palette("Checkpoint: Resume");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "2026-04-01-search" }).click();
  await see(".view-line", /Goal:.Search.by.invoice/);
});

test("a briefing outside the workspace", async (context) => {
  const { see } = await open(context, "../../handoffs/shop/2026-03-02-a/briefing.md", { "../../handoffs/shop/2026-03-02-a/briefing.md": "<goal>TBD</goal>\n" });
  await see(".squiggly-error");
});

const elsewhere = { ".vscode/settings.json": JSON.stringify({ "checkpoint.serverPath": "./tools/absent" }) };

test("a missing binary gets one message", async (context) => {
  const { page, see } = await open(context, ".checkpoint", elsewhere);
  await see(".notification-list-item-message", "is not where checkpoint.serverPath says");
  assert.equal(await page.locator(".notification-list-item-message", { hasText: "checkpoint" }).count(), 1);
});

test("an untrusted workspace is checked and cannot choose the server", async (context) => {
  const { see } = await open(context, ".checkpoint", elsewhere, await serve());
  await see(".statusbar-item", "Restricted Mode");
  await see(".squiggly-warning");
});
