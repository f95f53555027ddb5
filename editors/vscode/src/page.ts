// The Resume page: a web view without scripts, and what its links open.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";

import { FOLLOW_LINK, html } from "./html";
import { titled } from "./project";
import { type Execute, type Flags, type Page, PROBE, type Resumption } from "./protocol";

const BASELINE = "checkpoint-baseline";

export class ResumePage implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private shown?: { page: Page; flags: Flags };
  private readonly registered: vscode.Disposable;

  constructor(
    private readonly execute: Execute,
    private readonly styleSheetPath: string,
  ) {
    this.registered = vscode.Disposable.from(
      vscode.commands.registerCommand(FOLLOW_LINK, (index: number) => this.follow(index)),
      vscode.workspace.registerTextDocumentContentProvider(BASELINE, {
        provideTextDocumentContent: async ({ query }) =>
          query === "" ? "" : (await execute<{ text: string }>("checkpoint.baselineText", JSON.parse(query) as Flags)).text,
      }),
    );
  }

  /** With `flags`, `checkpoint.resume` gives the same checkpoint again. */
  show(page: Page, flags: Flags): void {
    if (!this.panel) {
      const options = { enableScripts: false, enableCommandUris: [FOLLOW_LINK], enableFindWidget: true, localResourceRoots: [] };
      this.panel = vscode.window.createWebviewPanel("checkpoint.resume", "Resume", vscode.ViewColumn.Active, options);
      this.panel.onDidDispose(() => (this.panel = undefined));
      this.panel.onDidChangeViewState(() => void this.refresh());
    }
    this.panel.title = titled("Resume");
    this.draw(page, flags);
    this.panel.reveal();
  }

  private draw(page: Page, flags: Flags): void {
    this.shown = { page, flags };
    if (this.panel) {
      // A checkout may have given it other line ends, which HTML would normalise behind the hash's back.
      this.panel.webview.html = html(page, readFileSync(this.styleSheetPath, "utf8").replaceAll("\r", ""));
    }
  }

  /** An open page must not go on saying that nothing has changed. */
  async refresh(): Promise<void> {
    const shown = this.shown;
    if (!shown || !this.panel?.visible) {
      return;
    }
    const found = await this.execute<Resumption>("checkpoint.resume", { ...shown.flags, yes: true, ...PROBE }).catch(() => undefined);
    const gone: Page = { title: [{ text: "This checkpoint can no longer be read", style: "plain", link: null }], facts: [], sections: [], links: [] };
    if (this.shown === shown) {
      this.draw(found?.page ?? gone, shown.flags);
    }
  }

  private async follow(index: number): Promise<void> {
    const link = this.shown?.page.links[index];
    if (!link) {
      return;
    }
    if (link.kind === "web") {
      await vscode.env.openExternal(vscode.Uri.parse(link.url));
      return;
    }
    const uri = vscode.Uri.file(link.path);
    if (link.kind === "diff") {
      const query = JSON.stringify({ uri: this.shown?.flags.uri, path: link.old, commit: link.commit });
      const then = vscode.Uri.file(link.old).with({ scheme: BASELINE, query });
      const now = existsSync(link.path) ? uri : uri.with({ scheme: BASELINE });
      await vscode.commands.executeCommand("vscode.diff", then, now, `${basename(link.path)} (${link.commit.slice(0, 7)} ↔ now)`);
    } else if (statSync(link.path, { throwIfNoEntry: false })?.isDirectory()) {
      await vscode.commands.executeCommand("revealInExplorer", uri);
    } else {
      const selection = link.line === null ? undefined : new vscode.Range(link.line - 1, 0, link.line - 1, 0);
      await vscode.commands.executeCommand("vscode.open", uri, { selection });
    }
  }

  dispose(): void {
    this.panel?.dispose();
    this.registered.dispose();
  }
}
