// Save, New checkpoint, Migrate, Close, Convert and Restore, on the screen and on disk.
import assert from "node:assert/strict";
import { test } from "node:test";

import { open, project } from "./harness.mjs";

const HANDOFF = "# Handoff\n\n## Goal\n\nImport the ledger\n\n## Next steps\n\n- Parse the dates\n";
const LATEST = ".ai/checkpoints/LATEST.md";

test("a history from its first checkpoint on", async (context) => {
  const shop = project(null);
  shop.write("README.md", "# Shop\n");
  const { page, see, fromMenu, pick, palette, press, told, typeAfter, goTo, picture } = await open(context, { folder: shop.root, file: shop.path("README.md") });
  const files = () => shop.names(".ai/checkpoints").length;
  // The document must follow each new stamp, or its next save would be a conflict.
  const fingerprints = () => /fingerprints: (\S+)/.exec(shop.read(LATEST))[1];
  const begin = async (topic) => {
    await palette("Checkpoint: New checkpoint");
    await see(".quick-input-title", "New checkpoint");
    await page.keyboard.type(`${topic}\n`);
  };
  await begin("Export invoices");
  await pick("timestamped");
  await see(".tab.active", "export-invoices");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("\n- Add retries", { delay: 30 });
  await page.keyboard.press("Control+Home");
  await page.click('.pane-header[aria-label="Checkpoints Section"]');
  await page.hover('.pane-header[aria-label="Checkpoints Section"]');
  await page.locator('.pane-header[aria-label="Checkpoints Section"] [aria-label="Save"]').dblclick();
  await told("Saved .ai/checkpoints");
  await shop.awaitText(LATEST, /Add retries/);
  const earlier = fingerprints();
  await see(".view-line", earlier);

  await palette("View: Close All Editors");
  await goTo("LATEST.md", "export-invoices");
  await typeAfter(/^Export.invoices/, " nightly");
  await palette("Checkpoint: Save");
  await shop.awaitText(LATEST, new RegExp(`fingerprints: (?!${earlier})[^]*Export invoices nightly`));
  await see(".view-line", fingerprints());
  assert.equal(files(), 2);

  await begin("Import orders");
  await see(".tab.active", "import-orders");
  await shop.awaitText(LATEST, /Import orders[^]*Add retries/);
  const saved = shop.read(LATEST);
  await goTo("README.md");
  await palette("Checkpoint: Save");
  await told("then save again to stamp it");
  await see(".tab.active", "import-orders");
  assert.deepEqual([shop.read(LATEST), files()], [saved, 3]);
  await see(".pane-body .monaco-list-row", /import-orders.*current/);
  await picture("view");

  await fromMenu("Import orders", "Close");
  await see(".pane-body .monaco-list-row", /import-orders.*closed/);
  assert.match(shop.read(LATEST), /closed/);
  await press("Undo");
  await told("is open again");
  assert.equal(shop.read(LATEST), saved);
});

test("a handoff is saved, converted and restored, and a change on disk stops a save", async (context) => {
  const shop = project(null);
  shop.write("HANDOFF.md", HANDOFF);
  const { see, pick, palette, told, press, typeAfter, goTo } = await open(context, { folder: shop.root, file: shop.path("HANDOFF.md") });
  await see(".codelens-decoration a", "Save");
  await palette("Checkpoint: Save");
  await shop.awaitText("HANDOFF.md", /checkpoint-lsp: saved/);
  await see(".view-line", /checkpoint-lsp:.saved/);
  assert.deepEqual(shop.names("."), ["HANDOFF.md"]);

  await palette("Checkpoint: Convert");
  await pick("session");
  await see(".tab.active", ".checkpoint");
  assert.match(shop.read(".checkpoint"), /Parse the dates/);

  await goTo("HANDOFF.md");
  await palette("Checkpoint: Restore");
  await see(".tab", "now ↔ version");
  await pick("Version 1");
  await told("Restored version 1");
  assert.equal(shop.read("HANDOFF.md"), HANDOFF);
  await press("Show backup");
  await see(".view-line", /checkpoint-lsp:.saved/);

  await goTo("HANDOFF.md");
  await typeAfter(/Parse.the.dates/, " twice");
  shop.write("HANDOFF.md", `${HANDOFF}- Added by an agent\n`);
  await palette("Checkpoint: Save");
  await told("The content of the file is newer");
  assert.equal(shop.read("HANDOFF.md"), `${HANDOFF}- Added by an agent\n`);
});

test("the old schema is migrated on request, and then resumed", async (context) => {
  const old = "# Checkpoint\n\n- **Activity:** Export invoices\n- **Date:** 2026-02-10\n";
  const shop = project(null);
  shop.write(".checkpoint", old);
  const { see, palette, told, press, resumePage } = await open(context, { folder: shop.root, file: shop.path(".checkpoint") });
  await see(".squiggly-warning");
  await palette("Checkpoint: Save");
  await told("is in the old schema");
  assert.equal(shop.read(".checkpoint"), old);
  await press("Migrate");
  await shop.awaitText(".checkpoint", /## Session focus\n\nExport invoices/);
  await palette("Checkpoint: Resume");
  assert.equal(await resumePage.locator("h1").innerText(), "Export invoices");
});

test("of several folders, the one being shown is meant and named", async (context) => {
  const [shop, ledger] = [project(null), project(null, "ledger")];
  shop.write("HANDOFF.md", HANDOFF);
  ledger.write("notes.txt", "Notes");
  shop.write("../both.code-workspace", JSON.stringify({ folders: [{ path: shop.root }, { path: ledger.root }] }));
  const { see, palette, told, goTo } = await open(context, { workspace: shop.path("../both.code-workspace") });
  await see(".statusbar-item", /Checkpoint .* \(shop\)/);
  await goTo("notes.txt");
  await palette("Checkpoint: Save");
  await told(".checkpoint of ledger");
  assert.match(ledger.read(".checkpoint"), /^# Session checkpoint/);
  assert.deepEqual([shop.names("."), shop.read("HANDOFF.md")], [["HANDOFF.md"], HANDOFF]);
});

test("with no folder open, Save asks where", async (context) => {
  const shop = project(null);
  shop.write("invoices/march.txt", "");
  const { page, see, palette, press } = await open(context, {});
  await palette("Checkpoint: Save");
  await see(".quick-input-title", "No folder is open");
  // The dialog puts its own folder into the box when its first listing arrives.
  await see(".quick-input-list .monaco-list-row", "..");
  const listed = page.locator(".quick-input-list .monaco-list-row", { hasText: "invoices" });
  for (let tries = 0; tries < 20 && !(await listed.isVisible()); tries++) {
    await page.locator(".quick-input-box input").fill(`${shop.root}/`);
    await page.waitForTimeout(1000);
  }
  await listed.waitFor();
  await press("OK");
  await shop.awaitText(".checkpoint", /^# Session checkpoint/);
});

test("what was saved and then overwritten is restored, and Convert asks about the Notes", async (context) => {
  const shop = project(null);
  shop.tool("save", "--goal=Export", "--next=Ship it", "--note=Ask about the budget");
  const { page, see, pick, palette, told, typeAfter } = await open(context, { folder: shop.root, file: shop.path(".checkpoint") });
  await see(".codelens-decoration a", "Save");
  await typeAfter(/Ship.it/, " on Monday");
  await page.keyboard.press("Control+S");
  await shop.awaitText(".checkpoint", /on Monday/);
  await page.waitForTimeout(500);
  shop.write(".checkpoint", shop.read(".checkpoint").replace("Ship it on Monday", "Overwritten"));
  await see(".view-line", "Overwritten");
  await palette("Checkpoint: Restore");
  await see(".monaco-diff-editor .view-line", /on.Monday/);
  await pick("Version 2");
  await shop.awaitText(".checkpoint", /on Monday/);
  await told("Restored version 2");

  await palette("Checkpoint: Convert");
  await pick("HANDOFF.md");
  await pick("Include the Notes");
  await shop.awaitText("HANDOFF.md", /Ask about the budget/);
});

test("a document follows a save in a folder that VS Code does not watch", async (context) => {
  const shop = project(null);
  shop.write(".vscode/settings.json", JSON.stringify({ "files.watcherExclude": { "**/docs/**": true } }));
  shop.write("docs/HANDOFF.md", HANDOFF);
  const { page, see, palette, typeAfter } = await open(context, { folder: shop.root, file: shop.path("docs/HANDOFF.md") });
  await see(".codelens-decoration a", "Save");
  await typeAfter(/Parse.the.dates/, " twice");
  await palette("Checkpoint: Save");
  await see(".view-line", /checkpoint-lsp:.saved/);
  // The focus and the cursor are where they were.
  await page.keyboard.type(" today", { delay: 50 });
  await page.keyboard.press("Control+S");
  await shop.awaitText("docs/HANDOFF.md", /checkpoint-lsp: saved[^]*Parse the dates twice today\n/);
});
