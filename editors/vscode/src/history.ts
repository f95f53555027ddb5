// The Checkpoints view and the status bar item.
import * as vscode from "vscode";

import { projectName, shownProject } from "./project";
import { age, type Current, type Execute, type Listed } from "./protocol";

const MAX_LISTED = 200;
const MINUTE_MS = 60_000;

/** A topic with its checkpoints, the newest first; or one of those. */
export class Row {
  constructor(
    readonly newest: Listed,
    readonly members: Listed[] = [],
  ) {}
}

function byTopic(entries: Listed[]): Row[] {
  const topics = new Map<string, Row>();
  for (const entry of entries) {
    const row = topics.get(entry.topic) ?? new Row(entry);
    row.members.push(entry);
    topics.set(entry.topic, row);
  }
  return [...topics.values()];
}

export class History implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("checkpoint.history", { treeDataProvider: this });
  private readonly status = vscode.window.createStatusBarItem("checkpoint.age", vscode.StatusBarAlignment.Left);
  private readonly clock = setInterval(() => { this.draw(); }, MINUTE_MS);
  private entries: Listed[] = [];
  private current?: Current;
  private loads = 0;

  constructor(private readonly execute: Execute) {
    this.status.name = "Checkpoint age";
    this.status.command = "checkpoint.resume";
  }

  async refresh(): Promise<void> {
    const [uri, load] = [shownProject()?.toString(), ++this.loads];
    let [entries, current]: [Listed[], Current?] = [[]];
    try {
      entries = uri === undefined ? [] : (await this.execute<{ checkpoints: Listed[] }>("checkpoint.list", { uri, show: false })).checkpoints;
      current = entries.length > 0 ? await this.execute<Current>("checkpoint.current", { uri }) : undefined;
    } catch {
      // Without a server or with a broken configuration, the user has had a message already.
    }
    if (load === this.loads) {
      this.entries = entries.filter((entry, index) => index < MAX_LISTED || entry.path === current?.path);
      this.current = current;
      await vscode.commands.executeCommand("setContext", "checkpoint.hasHistory", entries.length > 0);
      this.draw();
    }
  }

  private isCurrent(entry: Listed): boolean {
    return this.current?.status === "found" && entry.path === this.current.path;
  }

  private draw(): void {
    const name = projectName();
    this.view.description = name;
    this.changed.fire(undefined);
    const entry = this.entries.find((entry) => entry.path === this.current?.path);
    if (!entry || this.current?.status === "discarded") {
      this.status.hide();
      return;
    }
    const isOld = this.current?.status === "deprecated_schema";
    this.status.text = `$(history) Checkpoint ${isOld ? "in the old schema" : age(entry.updated)}${name === undefined ? "" : ` (${name})`}`;
    const goal = this.isCurrent(entry) ? `Resume: ${entry.goal ?? "no goal written"}` : "Resume";
    this.status.tooltip = new vscode.MarkdownString().appendText(goal);
    this.status.show();
  }

  getChildren(row?: Row): Row[] {
    return row ? row.members.map((entry) => new Row(entry)) : byTopic(this.entries);
  }

  /** Its marks, and the icon of the first. */
  private marks(entry: Listed): [string[], vscode.ThemeIcon] {
    const icon = (id: string, color: string): vscode.ThemeIcon => new vscode.ThemeIcon(id, new vscode.ThemeColor(color));
    if (entry.closed) {
      return [["closed"], icon("pass", "descriptionForeground")];
    }
    if (this.isCurrent(entry)) {
      return [entry.stale ? ["current", "stale"] : ["current"], icon("circle-large-filled", entry.stale ? "charts.yellow" : "charts.green")];
    }
    if (entry.superseded) {
      return [[], icon("history", "descriptionForeground")];
    }
    return entry.stale ? [["stale"], icon("watch", "charts.yellow")] : [[], icon("circle-large-outline", "descriptionForeground")];
  }

  getTreeItem({ newest, members }: Row): vscode.TreeItem {
    if (members.length > 0) {
      const current = members.find((entry) => this.isCurrent(entry));
      const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
      const item = new vscode.TreeItem(newest.topic || newest.name, current ? Expanded : Collapsed);
      // With another id, a topic that has become the current one opens.
      item.id = `${String(current !== undefined)} ${newest.topic}`;
      item.description = [...this.marks(current ?? newest)[0], age(newest.updated)].join(" · ");
      return item;
    }
    const [marks, icon] = this.marks(newest);
    // The age comes first, since a narrow view cuts the end off.
    const item = new vscode.TreeItem(age(newest.updated));
    item.id = newest.path;
    item.iconPath = icon;
    item.contextValue = "checkpoint";
    item.description = newest.goal ?? newest.name;
    const facts = [newest.format, ...marks, newest.closed ? null : newest.status].filter(Boolean).join(" · ");
    item.tooltip = [item.description, vscode.workspace.asRelativePath(newest.path), facts].join("\n");
    item.command = { title: "Open", command: "vscode.open", arguments: [vscode.Uri.file(newest.path)] };
    return item;
  }

  dispose(): void {
    clearInterval(this.clock);
    vscode.Disposable.from(this.view, this.status, this.changed).dispose();
  }
}
