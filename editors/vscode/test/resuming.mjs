// The Resume page, and the age that a checkpoint shows.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { test } from "node:test";

import { base, open, project, write } from "./harness.mjs";

/** A handoff, and a few days of other people's work since. */
function aged() {
  const shop = project(null);
  shop.git("init", "--quiet", "--initial-branch=main");
  for (const name of ["worker", "jobs", "limits"]) {
    shop.write(`src/export/${name}.py`, `"""The ${name} of the invoice export."""\n\nRETRIES = 0\n`);
  }
  shop.write("docs/plans/plan-012-export-queue.md", "# Export through the job queue\n\n- [x] Table\n- [x] Worker\n- [ ] Retries\n");
  shop.git("add", ".");
  shop.git("commit", "--quiet", "--message", "Add the export worker");
  shop.write("src/export/limits.py", "MAX_QUEUED = 100\n");
  const content = {
    goal: ["Move invoice export to the job queue, so that large accounts stop timing out"],
    state: ["The worker in `src/export/worker.py` handles one job end to end. Do not change the CSV columns: finance imports them."],
    decision: ["Poll `src/export/jobs.py` every five seconds, since the host has no broker"],
    next: ["Add retries with backoff", "Finish the cap in `src/export/limits.py`", "Show progress on the invoices page", "Remove the old endpoint"],
    plan: ["plan-012"],
  };
  shop.tool("save", "--format=handoff", ...Object.entries(content).flatMap(([flag, values]) => values.map((value) => `--${flag}=${value}`)));
  shop.git("restore", "src/export/limits.py");
  shop.write("src/export/worker.py", '"""The worker of the invoice export."""\n\nRETRIES = 3\n');
  shop.git("commit", "--quiet", "--all", "--message", "Retry a failed export three times");
  shop.git("mv", "src/export/jobs.py", "src/export/queue.py");
  shop.git("commit", "--quiet", "--message", "Name the queue for what it is");
  return shop;
}

test("the resume page and its links", async (context) => {
  const shop = aged();
  const before = shop.read("HANDOFF.md");
  const { page, see, find, palette, picture, resumePage } = await open(context, { folder: shop.root });
  const follow = async (section, text) => {
    await find(".tab", "Resume").click();
    await resumePage.locator("section", { hasText: section }).locator("a", { hasText: text }).first().click();
  };
  await find(".statusbar-item", "Checkpoint just now").click();
  await resumePage.getByText("Name the queue for what it is").waitFor();
  assert.equal(await resumePage.locator("ol li").count(), 4);
  await page.click('.pane-header[aria-label="Checkpoints Section"]');
  await page.setViewportSize({ width: 1180, height: 1000 });
  await picture("resume-dark");
  await page.emulateMedia({ colorScheme: "light" });
  await resumePage.locator("body.vscode-light").waitFor();
  await picture("resume-light");
  await page.setViewportSize({ width: 720, height: 900 });
  await page.waitForTimeout(500);
  assert.ok(await resumePage.locator("html").evaluate((root) => root.scrollWidth <= root.clientWidth));
  await picture("resume-narrow");
  await page.setViewportSize({ width: 1180, height: 900 });

  await follow("Files since", "worker.py");
  await see(".tab.active", "↔ now");
  await see(".monaco-diff-editor .view-line", /RETRIES.=.0/);
  await picture("diff");
  await follow("Plans that it names", "plan-012");
  await see(".tab.active", "plan-012");

  await palette("Checkpoint: Resume");
  shop.git("commit", "--quiet", "--allow-empty", "--message", "Made in a terminal");
  await resumePage.getByText("Made in a terminal").waitFor();
  assert.equal(shop.read("HANDOFF.md"), before);
});

test("a changed image opens without an error", async (context) => {
  const shop = project(null);
  const [before, after] = ["resume", "vscode"].map((name) => readFileSync(`../../docs/${name}.png`));
  shop.git("init", "--quiet", "--initial-branch=main");
  shop.write("assets/logo.png", before);
  shop.git("add", ".");
  shop.git("commit", "--quiet", "--message", "Add the logo");
  shop.tool("save", "--goal=Redraw the logo", "--next=Ship", "--file=assets/logo.png");
  shop.write("assets/logo.png", after);
  const { page, see, find, resumePage } = await open(context, { folder: shop.root });
  await find(".statusbar-item", "Checkpoint just now").click();
  await resumePage.locator("section", { hasText: "Files since" }).locator("a", { hasText: "logo.png" }).first().click();
  await see(".tab.active", "logo.png");
  // The picture's size, as its preview tells it.
  await see(".statusbar-item", /^\s*\d+x\d+\s*$/);
  assert.equal(await page.locator(".monaco-editor-pane-placeholder, .notification-list-item .codicon-error").count(), 0);
});

test("hints and the lens follow commits from outside", async (context) => {
  const shop = aged();
  const { see, find, palette, picture } = await open(context, { folder: shop.root, file: shop.path("HANDOFF.md") });
  for (const hint of [/changed.in.1.commit/, /renamed/, /uncommitted.work.lost/]) {
    await see(".view-line", hint);
  }
  shop.write("src/export/worker.py", "RETRIES = 5\n");
  shop.git("commit", "--quiet", "--all", "--message", "Retry five times");
  await see(".codelens-decoration a", /3.commits.since/);
  await find(".view-line span span", /changed.in.2.commits/).hover();
  await see(".monaco-hover", "Retry five times");
  await picture("hints");

  rmSync(shop.path("src/export/worker.py"));
  await see(".view-line", /gone/);
  shop.git("restore", "src/export/worker.py");
  await find(".view-line", /gone/).waitFor({ state: "hidden" });
  await palette("Checkpoint: Save");
  await see(".codelens-decoration a", /0.commits.since/);
  await find(".view-line", /changed.in/).waitFor({ state: "hidden" });
});

test("text stays text, and a choice between topics", async (context) => {
  const step = '![a](http://127.0.0.1:9/a.png) <img src=x onerror="alert(1)"> [quit](command:workbench.action.closeWindow)';
  const topic = `---\ntopic: search\nupdated: 2026-04-01\n---\n\n## Goal\n\n<script>alert(1)</script>\n\n## Next Steps\n\n- ${step}\n`;
  const shop = project({ "docs/context/checkpoints/2026-04-01-search.md": topic });
  const { see, pick, palette, resumePage } = await open(context, { folder: shop.root });
  await see(".statusbar-item", /Checkpoint \d+d ago/);
  await palette("Checkpoint: Restart server");
  await palette("Checkpoint: Resume");
  await pick("2026-04-01-search");
  assert.equal(await resumePage.locator("ol li").innerText(), `${step} done drop`);
  assert.deepEqual(await resumePage.locator("main img, main script, ol a").allInnerTexts(), ["done", "drop"]);
});

test("the page is a place to work from, also after a reload", async (context) => {
  const [shop, ledger] = [project(null), project(null, "ledger")];
  shop.tool("save", "--format=context", "--goal=Import orders", "--next=Parse the dates", "--next=Skip the blanks", "--next=Ship");
  shop.tool("save", "--format=handoff", "--goal=Export invoices", "--next=Add retries");
  ledger.tool("save", "--goal=Balance the books", "--next=Count");
  ledger.write("notes.txt", "Notes");
  shop.write("../both.code-workspace", JSON.stringify({ folders: [{ path: shop.root }, { path: ledger.root }] }));
  const { page, find, see, pick, palette, told, goTo, resumePage } = await open(context, { workspace: shop.path("../both.code-workspace") });
  const titled = (text) => resumePage.locator("h1", { hasText: text }).waitFor();
  await find(".statusbar-item", "1 other task").click();
  await pick("Import orders");
  await titled("Import orders");
  await resumePage.locator("li", { hasText: "Parse the dates" }).getByText("done").click();
  await resumePage.locator("section", { hasText: "Done" }).locator("ul", { hasText: "Parse the dates" }).waitFor();
  await resumePage.locator("li", { hasText: "Skip the blanks" }).getByText("drop").click();
  await resumePage.getByText("Skip the blanks").waitFor({ state: "hidden" });
  await resumePage.getByText("Export invoices").click();
  await titled("Export invoices");
  await resumePage.getByText(/Why this one: (?!it was named)/).waitFor();

  await page.waitForTimeout(1000);
  await palette("Developer: Reload Window");
  await page.waitForEvent("load");
  await titled("Export invoices");
  await goTo("notes.txt");
  await find(".tab", "Resume (shop)").click();
  await see(".statusbar-item", "(shop)");
  await palette("Checkpoint: Close");
  await told("Closed HANDOFF.md of shop");
  await resumePage.getByText("This checkpoint is closed.").waitFor();
  assert.doesNotMatch(ledger.read(".checkpoint"), /closed/);
});

test("a session that never saved is recovered from the page", async (context) => {
  const shop = project(null);
  shop.git("init", "--quiet", "--initial-branch=main");
  shop.tool("save", "--goal=Export invoices", "--next=Ship");
  const { see, find, resumePage } = await open(context, { folder: shop.root });
  const request = { type: "user", cwd: shop.root, message: { content: "Cap the queue" } };
  write(`${base}/home/.claude/projects/${shop.root.replace(/[^a-z0-9]/gi, "-")}/one.jsonl`, JSON.stringify(request));
  await find(".statusbar-item", "Checkpoint just now").click();
  await resumePage.locator("a", { hasText: "recover" }).click();
  await see(".view-line", /Cap.the.queue/);
  await find(".notification-toast .monaco-button", "Save as a checkpoint").click();
  await shop.awaitText(".checkpoint", /Recovered from the log/);
});

test("a task is pushed once agreed, and pulled into another clone", async (context) => {
  const [laptop, desk, bundle] = [project(null), project(null), `${base}/task.bundle`];
  for (const clone of [laptop, desk]) {
    clone.git("init", "--quiet", "--initial-branch=main");
  }
  laptop.git("config", "user.name", "Test");
  laptop.git("config", "user.email", "test@example.com");
  laptop.write("worker.py", "retries = 3\n");
  laptop.tool("save", "export", "--goal=Export invoices", "--next=Ship");
  const answer = async ({ page, see, palette }, command, title) => {
    await see(".statusbar-item", "Checkpoint");
    await palette(command);
    await see(".quick-input-title", title);
    await page.locator(".quick-input-box input").fill(bundle);
    await page.keyboard.press("Enter");
  };
  const sender = await open(context, { folder: laptop.root });
  await answer(sender, "Checkpoint: Push", "Push the task to");
  await sender.see(".view-line", "worker.py");
  await sender.find(".notification-toast .monaco-button", "Push").click();
  await sender.told("Pushed export");
  desk.tool("save", "other", "--goal=Other work", "--next=Wait");
  await answer(await open(context, { folder: desk.root }), "Checkpoint: Pull", "Pull a task from");
  await desk.awaitText("worker.py", /retries = 3/);
  await desk.awaitText(".checkpoint", /Export invoices/);
});
