// The Resume page: a web view without scripts, and what its links open.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import * as vscode from "vscode";

import { FOLLOW_LINK, html } from "./html";
import { notePageInFront, titled } from "./project";
import { type Execute, type Flags, type Page, PROBE, type Resumption } from "./protocol";

const BASELINE = "checkpoint-baseline";

const VIEW_TYPE = "checkpoint.resume";
const OPTIONS = { enableScripts: false, enableCommandUris: [FOLLOW_LINK], enableFindWidget: true, localResourceRoots: [] };
/** The key under which the window remembers what its page shows. */
const REMEMBERED = "page";

/** With these, `checkpoint.resume` gives the same checkpoint again. `uri` is its project, and `name` its path. */
type PageFlags = Flags & { uri: string; name: string };

function notice(text: string): Page {
  return { title: [{ text, style: "plain", link: null }], facts: [], sections: [], links: [] };
}

export class ResumePage implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private shown?: { page: Page; flags: PageFlags };
  private readonly registered: vscode.Disposable;

  constructor(
    private readonly execute: Execute,
    private readonly styleSheetPath: string,
    private readonly memory: vscode.Memento,
    private readonly onChange: () => void,
  ) {
    this.registered = vscode.Disposable.from(
      vscode.commands.registerCommand(FOLLOW_LINK, (index: number) => this.follow(index)),
      vscode.workspace.registerTextDocumentContentProvider(BASELINE, {
        provideTextDocumentContent: async ({ query }) => {
          const then = query === "" ? undefined : await execute<{ text: string; binary: boolean }>("checkpoint.baselineText", JSON.parse(query) as Flags);
          return then?.binary ? "(a binary file)" : (then?.text ?? "");
        },
      }),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, { deserializeWebviewPanel: (panel) => this.revive(panel) }),
    );
  }

  /** The path of the checkpoint that the open page shows. */
  get path(): string | undefined {
    return this.panel && this.shown?.flags.name;
  }

  show(page: Page, flags: PageFlags): void {
    const panel = this.panel ?? this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Resume", vscode.ViewColumn.Active, OPTIONS));
    panel.title = titled("Resume", vscode.Uri.parse(flags.uri));
    this.draw(page, flags);
    void this.memory.update(REMEMBERED, flags);
    panel.reveal();
    this.noteFocus();
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    this.panel = panel;
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.noteFocus();
    });
    panel.onDidChangeViewState(() => { this.noteFocus(); });
    return panel;
  }

  private noteFocus(): void {
    const flags = this.panel?.active ? this.shown?.flags : undefined;
    notePageInFront(flags && { project: vscode.Uri.parse(flags.uri), checkpoint: vscode.Uri.file(flags.name) });
    this.onChange();
  }

  /** After a reload of the window. It is filled in once the server runs. */
  private revive(panel: vscode.WebviewPanel): Promise<void> {
    const flags = this.memory.get<PageFlags>(REMEMBERED);
    if (!flags || this.panel) {
      panel.dispose();
    } else {
      this.adopt(panel).webview.options = OPTIONS;
      this.draw(notice("Resume"), flags);
      this.noteFocus();
    }
    return Promise.resolve();
  }

  private draw(page: Page, flags: PageFlags): void {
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
    if (this.shown === shown) {
      this.draw(found?.page ?? notice("This checkpoint can no longer be read"), shown.flags);
    }
  }

  private async follow(index: number): Promise<void> {
    const [link, flags] = [this.shown?.page.links[index], this.shown?.flags];
    if (!link || !flags) {
      return;
    }
    if (link.kind === "step") {
      await vscode.commands.executeCommand("checkpoint.endStep", { uri: vscode.Uri.file(flags.name).toString(), number: link.number, step: link.step, ending: link.ending });
      return;
    }
    if (link.kind === "session") {
      await vscode.commands.executeCommand("checkpoint.recover", { uri: flags.uri, id: link.id });
      return;
    }
    if (link.kind === "task") {
      await vscode.commands.executeCommand("checkpoint.resume", { uri: flags.uri, name: link.path });
      return;
    }
    if (link.kind === "web") {
      await vscode.env.openExternal(vscode.Uri.parse(link.url));
      return;
    }
    const uri = vscode.Uri.file(link.path);
    if (link.kind === "diff") {
      const query = JSON.stringify({ uri: flags.uri, path: link.old, commit: link.commit });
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
