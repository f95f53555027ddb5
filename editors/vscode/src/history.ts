// The Checkpoints view and the status bar item.
import * as vscode from "vscode";

import { age, currentFolder, type Execute, type Listed, PROBE, type Resumption } from "./protocol";

const MAX_LISTED = 200;
const GATHERING_MS = 300;
const MINUTE_MS = 60_000;

export class History implements vscode.TreeDataProvider<Listed>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly status = vscode.window.createStatusBarItem("checkpoint.age", vscode.StatusBarAlignment.Left);
  private readonly clock = setInterval(() => { this.draw(); }, MINUTE_MS);
  private pending?: NodeJS.Timeout;
  private entries: Listed[] = [];
  private current?: { updated: string | null; goal: string | null };

  constructor(private readonly execute: Execute) {
    this.status.name = "Checkpoint age";
    this.status.command = "checkpoint.resume";
  }

  refresh(): void {
    clearTimeout(this.pending);
    // Without a server or with a broken configuration, the user has had a message already.
    this.pending = setTimeout(() => void this.load().catch(() => { this.status.hide(); }), GATHERING_MS);
  }

  private async load(): Promise<void> {
    const uri = currentFolder();
    if (uri === undefined) {
      return;
    }
    this.entries = (await this.execute<{ checkpoints: Listed[] }>("checkpoint.list", { uri, limit: MAX_LISTED, show: false })).checkpoints;
    await vscode.commands.executeCommand("setContext", "checkpoint.hasHistory", this.entries.length > 0);
    const pick = this.entries.length > 0 ? await this.execute<Resumption>("checkpoint.resume", { uri, yes: true, ...PROBE }) : undefined;
    this.current = pick?.status === "ignore" ? pick : pick?.candidates[0];
    this.draw();
  }

  private draw(): void {
    this.changed.fire(undefined);
    if (!this.current) {
      this.status.hide();
      return;
    }
    this.status.text = `$(history) Checkpoint ${age(this.current.updated)}`;
    this.status.tooltip = new vscode.MarkdownString().appendText(`Resume: ${this.current.goal ?? "no goal written"}`);
    this.status.show();
  }

  getChildren(): Listed[] {
    return this.entries;
  }

  getTreeItem(entry: Listed): vscode.TreeItem {
    // The age comes first, since a narrow view cuts the end off.
    const item = new vscode.TreeItem(age(entry.updated));
    item.description = entry.goal ?? entry.name;
    item.tooltip = [item.description, vscode.workspace.asRelativePath(entry.path), entry.format, entry.status].filter(Boolean).join("\n");
    item.command = { title: "Open", command: "vscode.open", arguments: [vscode.Uri.file(entry.path)] };
    return item;
  }

  dispose(): void {
    clearInterval(this.clock);
    clearTimeout(this.pending);
    this.status.dispose();
    this.changed.dispose();
  }
}
