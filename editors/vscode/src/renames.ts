// VS Code leaves the edits that go with a rename unsaved, and agents read the disk.
import * as vscode from "vscode";

let toWrite = new Set<string>();

/** A document that the user had edited is theirs to save. */
export function noteRenameEdit(edit: vscode.WorkspaceEdit | null | undefined): void {
  const dirty = vscode.workspace.textDocuments.filter((document) => document.isDirty).map((document) => document.uri.toString());
  toWrite = new Set(edit?.entries().map(([uri]) => uri.toString()).filter((uri) => !dirty.includes(uri)));
}

export async function writeRenameEdit(): Promise<void> {
  const edited = vscode.workspace.textDocuments.filter((document) => document.isDirty && toWrite.has(document.uri.toString()));
  toWrite.clear();
  await Promise.all(edited.map(async (document) => document.save()));
}
