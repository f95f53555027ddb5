// Which project, and which of its documents, a command is about.
import * as vscode from "vscode";

import type { Execute, Listed } from "./protocol";

let shown: vscode.Uri | undefined;

/** The folder of the last document that had one, so that a briefing or the Resume page does not change it. */
export function shownProject(): vscode.Uri | undefined {
  const active = vscode.window.activeTextEditor?.document.uri;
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
export function projectName(): string | undefined {
  const project = shownProject();
  return project && (vscode.workspace.workspaceFolders?.length ?? 0) > 1 ? vscode.workspace.getWorkspaceFolder(project)?.name : undefined;
}

export function titled(title: string): string {
  const name = projectName();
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
}

/** The checkpoint that was named or is active, and else the project. */
export async function subjectOf(execute: Execute, named: unknown, action: string): Promise<Subject | undefined> {
  const given = typeof named === "string" ? named : undefined;
  const uri = given ?? activeDocument()?.uri.toString();
  const checkpoint = uri === undefined ? null : (await execute<{ checkpoint: Listed | null }>("checkpoint.identify", { uri })).checkpoint;
  if (uri !== undefined && checkpoint) {
    return { uri, checkpoint };
  }
  const project = given ?? (await askForProject(action));
  return project === undefined ? undefined : { uri: project };
}

/** False if it could not be written, as when the file has changed on disk. VS Code has then said why. */
export async function writeBuffer(uri: string): Promise<boolean> {
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
  return !open?.isDirty || open.save();
}
