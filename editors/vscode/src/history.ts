// The Checkpoints view and the status bar item.
import * as vscode from "vscode";

import { projectName, shownProject, titled } from "./project";
import { age, type Current, type Execute, type Listed, plain } from "./protocol";

export const SWITCH = "checkpoint.switchTask";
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
  private readonly switcher = vscode.window.createStatusBarItem("checkpoint.tasks", vscode.StatusBarAlignment.Left);
  private readonly clock = setInterval(() => { this.draw(); }, MINUTE_MS);
  private entries: Listed[] = [];
  private current?: Current;
  private loads = 0;

  /** `chosen` gives the path of the task that the user has switched to, if any. */
  constructor(
    private readonly execute: Execute,
    private readonly chosen: () => string | undefined,
  ) {
    this.status.name = "Checkpoint age";
    this.switcher.name = "Other open tasks";
    this.switcher.tooltip = "Switch to another open task";
    this.switcher.command = SWITCH;
  }

  /** The current one first. */
  private openTasks(): Listed[] {
    const paths = new Set([this.current?.path, ...(this.current?.candidates.map((entry) => entry.path) ?? [])]);
    return [...paths].flatMap((path) => [...this.entries, ...(this.current?.candidates ?? [])].find((entry) => entry.path === path) ?? []);
  }

  private shownTask(): Listed | undefined {
    const tasks = this.openTasks();
    return tasks.find((entry) => entry.path === this.chosen()) ?? tasks.find((entry) => entry.path === this.current?.path);
  }

  async switchTask(): Promise<void> {
    const items = this.openTasks().filter((entry) => entry !== this.shownTask()).map((entry) => ({
      label: plain(entry.goal ?? entry.topic),
      description: plain([entry.topic, entry.branch, age(entry.updated)].filter(Boolean).join(" · ")),
      entry,
    }));
    const uri = shownProject()?.toString();
    const picked = await vscode.window.showQuickPick(items, { title: titled("Switch to which task?"), placeHolder: items.length === 0 ? "No other task is open" : "", matchOnDescription: true });
    if (picked) {
      await vscode.commands.executeCommand("checkpoint.resume", { uri, name: picked.entry.path });
    }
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
    const [entry, others] = [this.shownTask(), this.openTasks().length - 1];
    this.switcher.text = `$(arrow-swap) ${String(others)} other ${others === 1 ? "task" : "tasks"}`;
    if (entry && others > 0) {
      this.switcher.show();
    } else {
      this.switcher.hide();
    }
    if (!entry || this.current?.status === "discarded") {
      this.status.hide();
      return;
    }
    const isOld = this.current?.status === "deprecated_schema";
    this.status.text = `$(history) Checkpoint ${isOld ? "in the old schema" : age(entry.updated)}${name === undefined ? "" : ` (${name})`}`;
    const isChosen = entry.path === this.chosen();
    this.status.command = { title: "Resume", command: "checkpoint.resume", arguments: isChosen ? [{ name: entry.path }] : [] };
    const goal = isChosen || this.isCurrent(entry) ? `Resume: ${entry.goal ?? "no goal written"}` : "Resume";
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
    vscode.Disposable.from(this.view, this.status, this.switcher, this.changed).dispose();
  }
}
