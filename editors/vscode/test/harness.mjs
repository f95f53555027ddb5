// The packaged extension in the real VS Code: code-server, driven through headless Chromium.
// SCREENSHOTS names a folder to keep pictures in.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, existsSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { after, before } from "node:test";
import { setTimeout } from "node:timers/promises";

import { chromium } from "playwright-core";

export const base = realpathSync(mkdtempSync(join(tmpdir(), "checkpoint-vscode-")));
const folders = { HOME: "home", HANDOFFS: "handoffs", XDG_CONFIG_HOME: "config", XDG_STATE_HOME: "state", XDG_DATA_HOME: "data", XDG_CACHE_HOME: "cache" };
const env = { PATH: process.env.PATH, EXTENSIONS_GALLERY: "{}", ...Object.fromEntries(Object.entries(folders).map(([name, folder]) => [name, join(base, folder)])) };
const own = ["--config", join(base, "config.yaml"), "--user-data-dir", join(base, "user"), "--extensions-dir", join(base, "extensions")];
const servers = [];
let browser, trusting;

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export async function serve(...flags) {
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
    "files.trimTrailingWhitespace": true,
    "explorer.confirmUndo": "light",
    "git.enabled": false,
    "window.autoDetectColorScheme": true,
    "explorer.confirmDragAndDrop": false,
  }));
  execFileSync("code-server", [...own, "--install-extension", process.env.CHECKPOINT_LSP_VSIX ?? "checkpoint-lsp.vsix"], { env });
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

/** A copy of the example project, with `changes` written over it. With `null`, an empty one. */
export function project(changes = {}, name = "shop") {
  const root = join(mkdtempSync(join(base, "project-")), name);
  mkdirSync(root);
  if (changes) {
    cpSync("../../examples/shop", root, { recursive: true });
    Object.entries(changes).forEach(([path, text]) => write(join(root, path), text));
  }
  const run = (program, ...words) => execFileSync(program, words, { cwd: root, env, encoding: "utf8" });
  const git = (...words) => run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", ...words);
  const path = (file) => join(root, file);
  const read = (file) => (existsSync(path(file)) ? readFileSync(path(file), "utf8") : "");
  return {
    root,
    git,
    path,
    read,
    // A write that is under way has a temporary file beside its own.
    names: (folder) => readdirSync(path(folder)).filter((name) => !name.endsWith(".tmp")),
    write: (file, text) => write(path(file), text),
    tool: (...words) => run(resolve("server/checkpoint-lsp"), ...words),
    async awaitText(file, pattern) {
      for (let tries = 0; tries < 300 && !pattern.test(read(file)); tries++) {
        await setTimeout(100);
      }
      assert.match(read(file), pattern);
    },
  };
}

/** VS Code begins to watch a folder some seconds after its window opens, and never learns of a write before that. */
async function comesToWatch(page, folder) {
  for (let round = 0; round < 20; round++) {
    const name = `a-probe-${round}`;
    const row = page.locator(".explorer-item").getByText(name, { exact: true });
    const becomes = (state) => row.waitFor({ state, timeout: 1500 }).then(() => true, () => false);
    writeFileSync(join(folder, name), "");
    const appeared = await becomes("visible");
    rmSync(join(folder, name));
    // The explorer's first listing may show the file, so only its going proves a watcher.
    if (appeared && (await becomes("hidden"))) {
      return true;
    }
  }
  return false;
}

/** Opens a window on `folder` or on a `workspace` file, or on neither, with `file` in an editor. */
export async function open(context, { folder, workspace, file, host = trusting }) {
  const page = await browser.newPage({ viewport: { width: 1180, height: 760 }, colorScheme: "dark" });
  page.setDefaultTimeout(30_000);
  const picture = (name) => process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  context.after(async () => {
    await picture(context.name.replaceAll(" ", "-"));
    await page.close();
  });
  const query = new URLSearchParams(folder ? { folder } : workspace ? { workspace } : { ew: "true" });
  query.set("payload", JSON.stringify(file ? [["openFile", `vscode-remote://${host}${file}`]] : []));
  const find = (selector, hasText) => page.locator(selector, { hasText }).first();
  const see = (selector, hasText) => find(selector, hasText).waitFor();
  const pick = (text) => find(".quick-input-list .monaco-list-row", text).click();
  // While the window loads, the list may lack an entry, or be closed by an editor that takes the focus.
  const quickly = async (typed, text, tries = 10) => {
    try {
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(typed, { timeout: 3000 });
      await find(".quick-input-list .monaco-list-row", text).click({ timeout: 3000 });
    } catch (error) {
      if (tries === 0) {
        throw error;
      }
      await page.keyboard.press("Escape");
      await quickly(typed, text, tries - 1);
    }
  };
  // A menu is closed when its view is drawn anew, or an editor takes the focus.
  const fromMenu = async (row, title, tries = 5) => {
    try {
      await find(".pane-body .monaco-list-row", row).click({ button: "right" });
      await page.waitForTimeout(300);
      await find(".monaco-menu .action-item", title).click({ timeout: 3000 });
    } catch (error) {
      if (tries === 0) {
        throw error;
      }
      await page.keyboard.press("Escape");
      await fromMenu(row, title, tries - 1);
    }
  };
  const watched = workspace ? JSON.parse(readFileSync(workspace, "utf8")).folders[0].path : folder;
  // Now and then a window never shows a change on disk. No journey has begun yet, so it is opened anew.
  for (let windows = 1; ; windows++) {
    await page.goto(`http://${host}/?${query}`);
    await (file ? see(".tab.active") : see(".statusbar-item"));
    if (!watched || (await comesToWatch(page, watched))) {
      break;
    }
    context.diagnostic(`VS Code does not watch ${watched}`);
    assert.ok(windows < 3, `VS Code does not watch ${watched}`);
  }
  return {
    page,
    find,
    see,
    pick,
    fromMenu,
    picture,
    palette: (title) => quickly(`>${title}`, title),
    async goTo(name, tab = name) {
      await quickly(name, name);
      await see(".tab.active", tab);
    },
    told: (text) => see(".notification-list-item-message", text),
    press: (title) => find(".monaco-button", title).click(),
    async typeAfter(line, text) {
      await find(".view-line", line).click();
      await page.keyboard.press("End");
      await page.keyboard.type(text, { delay: 50 });
    },
    resumePage: page.frameLocator("iframe.webview").frameLocator("#active-frame"),
  };
}
