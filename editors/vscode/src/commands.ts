// The server registers these commands. This wraps them in VS Code's own dialogs.
import * as vscode from "vscode";

import { age, currentFolder, type Execute, type Flags, type Listed, type Match, plain, PROBE, type Resumption } from "./protocol";

type Wrapper = (execute: Execute, flags: Flags) => Promise<unknown>;

async function resume(execute: Execute, given: Flags): Promise<unknown> {
  let flags: Flags = { uri: currentFolder(), ...given };
  let found = await execute<Resumption>("checkpoint.resume", { ...flags, ...PROBE });
  if (found.status === "ambiguous") {
    const items = found.candidates.map((entry) => ({ label: plain(entry.name), description: age(entry.updated), detail: plain(entry.goal), entry }));
    const picked = await vscode.window.showQuickPick(items, { title: "Resume which checkpoint?", matchOnDetail: true });
    if (!picked) {
      return found;
    }
    flags = { ...flags, name: picked.entry.path };
    found = await execute<Resumption>("checkpoint.resume", { ...flags, ...PROBE });
  }
  if (found.status === "stale") {
    if (!(await vscode.window.showWarningMessage(`This briefing was written ${age(found.updated)}.`, { modal: true }, "Resume anyway"))) {
      return found;
    }
    flags = { ...flags, yes: true };
  }
  return execute("checkpoint.resume", { decision: "resume", ...flags });
}

function activeFile(): string | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === "file" && vscode.workspace.getWorkspaceFolder(uri) ? uri.toString() : undefined;
}

async function save(execute: Execute, given: Flags): Promise<unknown> {
  const { checkpoints } = await execute<{ checkpoints: Listed[] }>("checkpoint.list", { uri: currentFolder(), allProjects: true, show: false });
  const isCheckpoint = (document: vscode.TextDocument): boolean => checkpoints.some((entry) => entry.path === document.uri.fsPath);
  const active = vscode.window.activeTextEditor?.document;
  const uri = given.uri ?? (active && isCheckpoint(active) ? active.uri.toString() : (activeFile() ?? currentFolder()));
  // A saved buffer follows the disk; an unsaved one would ask later which of the two to keep.
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri);
  if (open?.isDirty && isCheckpoint(open)) {
    await open.save();
  }
  return execute("checkpoint.save", { ...given, uri });
}

async function search(execute: Execute, given: Flags): Promise<unknown> {
  const text = given.text ?? (await vscode.window.showInputBox({ title: "Search this project's checkpoints" }));
  if (!text) {
    return undefined;
  }
  const result = await execute<{ matches: Match[] }>("checkpoint.search", { uri: currentFolder(), ...given, text, show: false });
  const items = result.matches.map((match) => ({
    label: plain(match.text),
    description: plain(match.section),
    detail: `${plain(vscode.workspace.asRelativePath(match.path))}:${String(match.line)}`,
    match,
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: items.length > 0 ? "Go to a match" : "No matches", matchOnDetail: true });
  if (picked) {
    const line = picked.match.line - 1;
    await vscode.window.showTextDocument(vscode.Uri.file(picked.match.path), { selection: new vscode.Range(line, 0, line, 0) });
  }
  return result;
}

export const WRAPPERS: Partial<Record<string, Wrapper>> = {
  "checkpoint.resume": resume,
  "checkpoint.save": save,
  "checkpoint.search": search,
  "checkpoint.migrate": (execute, given) => execute("checkpoint.migrate", { uri: activeFile() ?? currentFolder(), ...given }),
};
