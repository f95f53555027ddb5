// Resume and Search, in VS Code's own dialogs.
import * as vscode from "vscode";

import type { ResumePage } from "./page";
import { askForProject, titled } from "./project";
import { age, type Execute, type Flags, type Match, plain, PROBE, type Resumption } from "./protocol";
import { withMigrationWritten } from "./writing";

export async function resume(execute: Execute, given: Flags, page: ResumePage): Promise<unknown> {
  const uri = typeof given.uri === "string" ? given.uri : await askForProject("Resume");
  if (uri === undefined) {
    return undefined;
  }
  let flags: Flags = { ...given, uri };
  const probe = (): Promise<Resumption> => execute<Resumption>("checkpoint.resume", { ...flags, ...PROBE });
  let found = await probe();
  if (found.status === "deprecated_schema") {
    // The server offers the migration.
    await withMigrationWritten(() => execute("checkpoint.resume", flags));
    found = await probe();
  }
  if (found.candidates.length > 0 && (found.status === "ambiguous" || found.status === "absent")) {
    const items = found.candidates.map((entry) => ({ label: plain(entry.name), description: age(entry.updated), detail: plain(entry.goal), entry }));
    const picked = await vscode.window.showQuickPick(items, { title: titled("Resume which checkpoint?"), matchOnDetail: true });
    if (!picked) {
      return found;
    }
    flags = { ...flags, name: picked.entry.path };
    found = await probe();
  }
  if (found.status === "stale") {
    if (!(await vscode.window.showWarningMessage(`This briefing was written ${age(found.updated)}.`, { modal: true }, "Resume anyway"))) {
      return found;
    }
    flags = { ...flags, yes: true };
  }
  if (found.status === "absent" && found.reason === null && given.show !== false) {
    void (found.unsaved_sessions?.length ? offerRecovery(uri) : offerNew());
  }
  if (found.status === "deprecated_schema" || (found.status === "absent" && found.reason === null)) {
    return found;
  }
  const decision = given.decision ?? (given.discard === true ? "discard" : "resume");
  const showsPage = decision === "resume" && found.status !== "absent" && given.show !== false;
  const resumed = await execute<Resumption>("checkpoint.resume", { ...flags, decision, ...(showsPage && { show: false, page: true }) });
  if (showsPage && resumed.page && resumed.path !== null) {
    page.show(resumed.page, { uri, name: resumed.path, message: flags.message, full: flags.full });
  }
  return resumed;
}

async function offerNew(): Promise<void> {
  if (await vscode.window.showInformationMessage(titled("There is no checkpoint to resume"), "New checkpoint")) {
    await vscode.commands.executeCommand("checkpoint.new");
  }
}

async function offerRecovery(uri: string): Promise<void> {
  if (await vscode.window.showInformationMessage(titled("There is no checkpoint, but an agent's session left work unsaved"), "Recover")) {
    await vscode.commands.executeCommand("checkpoint.recover", { uri });
  }
}

export async function search(execute: Execute, given: Flags): Promise<unknown> {
  const uri = given.uri ?? (await askForProject("Search"));
  const text = uri && (given.text ?? (await vscode.window.showInputBox({ title: titled("Search this project's checkpoints") })));
  if (!text) {
    return undefined;
  }
  const result = await execute<{ matches: Match[]; notes_skipped: boolean }>("checkpoint.search", { ...given, uri, text, show: false });
  if (result.matches.length === 0) {
    void sayNoMatches({ ...given, uri, text }, result.notes_skipped);
    return result;
  }
  const items = result.matches.map((match) => ({
    label: plain(match.text),
    description: plain(match.section),
    detail: `${plain(vscode.workspace.asRelativePath(match.path))}:${String(match.line)}`,
    match,
  }));
  const picked = await vscode.window.showQuickPick(items, { placeHolder: "Go to a match", matchOnDetail: true });
  if (picked) {
    const line = picked.match.line - 1;
    await vscode.window.showTextDocument(vscode.Uri.file(picked.match.path), { selection: new vscode.Range(line, 0, line, 0) });
  }
  return result;
}

async function sayNoMatches(flags: Flags, wereNotesSkipped: boolean): Promise<void> {
  if (!wereNotesSkipped) {
    await vscode.window.showInformationMessage("No matches");
  } else if (await vscode.window.showInformationMessage("No matches. The private Notes of .checkpoint were skipped.", "Search Notes too")) {
    await vscode.commands.executeCommand("checkpoint.search", { ...flags, notes: true });
  }
}
