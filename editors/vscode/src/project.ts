// Which project, and which of its documents, a command is about.
import * as vscode from "vscode";

import type { Execute, Listed } from "./protocol";

const LATEST = "/LATEST.md";

let shown: vscode.Uri | undefined;
let pageInFront: { project: vscode.Uri; checkpoint: vscode.Uri } | undefined;

/** While the Resume page is the active tab, commands are about its checkpoint. */
export function notePageInFront(page: typeof pageInFront): void {
  pageInFront = page;
}

/** The folder of the last document that had one, so that a briefing does not change it. */
export function shownProject(): vscode.Uri | undefined {
  const active = pageInFront?.project ?? vscode.window.activeTextEditor?.document.uri;
  const folders = vscode.workspace.workspaceFolders ?? [];
  shown = (active && vscode.workspace.getWorkspaceFolder(active)?.uri) ?? shown;
  if (folders.length > 0 && !(shown && vscode.workspace.getWorkspaceFolder(shown))) {
    shown = folders[0]?.uri;
  }
  return shown;
}

/** With no folder open, the user is asked for one. */
export async function askForProject(action: string): Promise<string | undefined> {
  if (!shownProject()) {
    const active = activeDocument()?.uri;
    const defaultUri = active && vscode.Uri.joinPath(active, "..");
    const title = `No folder is open. ${action} in which project?`;
    shown = (await vscode.window.showOpenDialog({ title, defaultUri, canSelectFolders: true, canSelectFiles: false }))?.[0];
  }
  return shown?.toString();
}

/** Only where several are open. */
export function projectName(project = shownProject()): string | undefined {
  return project && (vscode.workspace.workspaceFolders?.length ?? 0) > 1 ? vscode.workspace.getWorkspaceFolder(project)?.name : undefined;
}

export function titled(title: string, project?: vscode.Uri): string {
  const name = projectName(project);
  return name === undefined ? title : `${title} (${name})`;
}

export function activeDocument(): vscode.TextDocument | undefined {
  const document = vscode.window.activeTextEditor?.document;
  return document?.uri.scheme === "file" ? document : undefined;
}

export interface Subject {
  /** A checkpoint, or else the project. */
  uri: string;
  checkpoint?: Listed;
  /** Its document has unsaved edits, and the file has other news. */
  hasChangedOnDisk?: boolean;
}

interface Identity {
  checkpoint: Listed | null;
  changed_on_disk: boolean;
  was_one: boolean;
}

/** The checkpoint that was named or is active, and else the project. */
export async function subjectOf(execute: Execute, named: unknown, action: string): Promise<Subject | undefined> {
  const given = typeof named === "string" ? named : undefined;
  const uri = given ?? (pageInFront?.checkpoint ?? activeDocument()?.uri)?.toString();
  const found = uri === undefined ? undefined : await execute<Identity>("checkpoint.identify", { uri });
  if (uri !== undefined && found?.checkpoint) {
    return { uri, checkpoint: found.checkpoint, hasChangedOnDisk: found.changed_on_disk };
  }
  const project = (found?.was_one === true ? uri : given) ?? (await askForProject(action));
  return project === undefined ? undefined : { uri: project };
}

/** False if it could not be written, as when the file has changed on disk. The user has then been told why. */
export async function writeBuffer({ uri, hasChangedOnDisk }: Subject): Promise<boolean> {
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
  // VS Code goes by a file's time and size, which say nothing once a link leads to another file.
  if (open?.isDirty && hasChangedOnDisk === true && open.uri.path.endsWith(LATEST)) {
    void vscode.window.showErrorMessage("Nothing was saved: LATEST.md has other text than when you began to edit it. Copy your text, and revert the file.");
    return false;
  }
  return !open?.isDirty || open.save();
}

/** `LATEST.md` may stand for another file at any moment, so text is never typed into it. */
export async function openBehindLatest(execute: Execute): Promise<void> {
  const [document, tab] = [activeDocument(), vscode.window.tabGroups.activeTabGroup.activeTab];
  if (!document?.uri.path.endsWith(LATEST) || !(tab?.input instanceof vscode.TabInputText)) {
    return;
  }
  const found = await execute<Identity>("checkpoint.identify", { uri: document.uri.toString() }).catch(() => undefined);
  const real = found?.checkpoint && vscode.Uri.file(found.checkpoint.path);
  if (real && real.toString() !== document.uri.toString() && !document.isDirty && activeDocument() === document) {
    await vscode.window.showTextDocument(real, { selection: vscode.window.activeTextEditor?.selection, preview: tab.isPreview });
    await closeTabs((input) => input instanceof vscode.TabInputText && input.uri.toString() === document.uri.toString());
  }
}

export async function closeTabs(isMeant: (input: unknown) => boolean): Promise<void> {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(tabs.filter((tab) => !tab.isDirty && isMeant(tab.input)), true);
}
