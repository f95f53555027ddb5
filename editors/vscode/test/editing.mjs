// Findings, completion, renames and search.
import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { base, open, project, serve, write } from "./harness.mjs";

test("findings, completion and search", async (context) => {
  const shop = project();
  const { page, see, pick, palette, picture, typeAfter, told, press } = await open(context, { folder: shop.root, file: shop.path(".checkpoint") });
  const suggested = (text) => see(".suggest-widget.visible .monaco-list-row", text);
  await see(".squiggly-warning");
  // VS Code drops its request for lenses when the editor loses the focus.
  await see(".codelens-decoration a", "Resume");
  await page.click('[id="status.problems"]');
  await see(".markers-panel .monaco-list-row", "missing-path");
  await page.click('.pane-header[aria-label="Checkpoints Section"]');
  await see(".pane-body .monaco-list-row", "Moving invoice export");

  await typeAfter("retries are left", "\n- `plan-");
  await suggested("plan-009");
  await picture("completion");
  await page.keyboard.press("Enter");
  // Within the id, another takes its place.
  for (let moves = 0; moves < 4; moves++) {
    await page.keyboard.press("ArrowLeft");
  }
  await page.keyboard.press("Control+Space");
  await page.locator(".suggest-widget.visible .monaco-list-row", { hasText: "plan-009" }).click();
  await page.keyboard.press("End");
  await page.keyboard.type(" in `", { delay: 50 });
  await suggested("src/");
  await page.keyboard.type("expjob", { delay: 50 });
  await see(".suggest-widget.visible .monaco-list-row.focused", "src/export/jobs.py");
  await page.keyboard.press("Enter");
  await page.keyboard.type(" and `", { delay: 50 });
  for (const level of ["src/", "src/export/", "src/export/worker.py"]) {
    await page.locator(".suggest-widget.visible .monaco-list-row").getByText(level, { exact: true }).first().click();
  }
  await page.keyboard.type("\n- Tidy everything under src/", { delay: 50 });
  // Long enough for a list to open, if one were to.
  await page.waitForTimeout(1000);
  await page.keyboard.type("\n- Ship", { delay: 50 });
  await palette("Checkpoint: Save");
  await shop.awaitText(".checkpoint", /\n- `plan-009` in `src\/export\/jobs.py` and `src\/export\/worker.py`\n- Tidy everything under src\/\n- Ship\n/);

  await palette("Checkpoint: Search history");
  await see(".quick-input-title", "Search this project");
  await page.keyboard.type("ask finance\n");
  await pick("how far back");
  await see(".tab.active", "export-retention");
  await palette("Checkpoint: Search history");
  await see(".quick-input-title", "Search this project");
  await page.keyboard.type("zeppelin\n");
  await told("Notes of .checkpoint were skipped");
  await press("Search Notes too");
  await told(/^No matches$/);
});

test("a renamed folder is renamed in current checkpoints only", async (context) => {
  const [older, newer] = ["2026-03-01_16-10_jobs-table", "2026-03-02_17-45_export-worker"].map((name) => `.ai/checkpoints/${name}.md`);
  const shop = project();
  const history = shop.read(older);
  assert.match(history, /src\/export/);
  const untidy = `${shop.read(newer)}A line that ends in spaces  \r\n`;
  shop.write(newer, untidy);
  const { page, see, find, told } = await open(context, { folder: shop.root });
  await see(".statusbar-item", /Checkpoint \d+d ago/);
  await find(".explorer-item", "src").click();
  await page.keyboard.press("F2");
  await page.locator(".explorer-item input").fill("billing");
  await page.keyboard.press("Enter");
  await told("Updated the paths");
  await shop.awaitText(newer, /`billing\/export\/worker.py`/);
  assert.deepEqual([shop.read(older), shop.read(newer)], [history, untidy.replaceAll("src/export", "billing/export")]);
  await find(".explorer-item", "billing").click();
  await page.keyboard.press("Control+Z");
  await shop.awaitText(newer, /`src\/export\/worker.py`/);
  assert.equal(shop.read(newer), untidy);
});

test("a lone briefing shows on opening its project, and is checked", async (context) => {
  const lone = project(null, "books");
  const briefing = join(base, "handoffs/books/2026-03-02-audit/briefing.md");
  write(briefing, "<goal>Audit the ledger. Owner TBD</goal>\n");
  utimesSync(briefing, new Date("2026-03-02"), new Date("2026-03-02"));
  const { page, see, find } = await open(context, { folder: lone.root });
  await see(".statusbar-item", /Checkpoint \d+d ago/);
  await page.click('.pane-header[aria-label="Checkpoints Section"]');
  await see(".pane-body .monaco-list-row", /audit.*current · stale/);
  await find(".pane-body .monaco-list-row", "Audit the ledger").click();
  await see(".squiggly-error");
});

const elsewhere = { ".vscode/settings.json": JSON.stringify({ "checkpoint.serverPath": "./tools/absent" }) };

test("a missing binary gets one message", async (context) => {
  const shop = project(elsewhere);
  const { page, told } = await open(context, { folder: shop.root, file: shop.path(".checkpoint") });
  await told("is not where checkpoint.serverPath says");
  assert.equal(await page.locator(".notification-list-item-message", { hasText: "checkpoint" }).count(), 1);
});

test("an untrusted workspace is checked and cannot choose the server", async (context) => {
  const shop = project(elsewhere);
  const { see } = await open(context, { folder: shop.root, file: shop.path(".checkpoint"), host: await serve() });
  await see(".statusbar-item", "Restricted Mode");
  await see(".squiggly-warning");
});
