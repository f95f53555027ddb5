// A document follows what a command has written to its file, since a stale one makes the next save a conflict.
// VS Code's own watcher starts some seconds after the window, and may never see into the folders that a save has made.
import { statSync } from "node:fs";
import * as vscode from "vscode";

import type { Execute, Flags } from "./protocol";

function writtenAt(document: vscode.TextDocument): number | undefined {
  return statSync(document.uri.fsPath, { throwIfNoEntry: false })?.mtimeMs;
}

async function reloadIfStill(document: vscode.TextDocument, version: number): Promise<void> {
  for (const { activeTab, isActive, viewColumn } of vscode.window.tabGroups.all) {
    const isShown = activeTab?.input instanceof vscode.TabInputText && activeTab.input.uri.toString() === document.uri.toString();
    if (isShown && document.version === version && !document.isDirty) {
      // The public way is Revert File, which would discard what has just been typed. This reloads only a clean document.
      const options = { forceReload: true, preserveFocus: !isActive, override: "default" };
      await vscode.commands.executeCommand("_workbench.open", document.uri, [viewColumn - 1, options]);
    }
  }
}

/** Only for visible documents: VS Code reloads a hidden one when it is shown again. */
export function reloading(execute: Execute): Execute {
  return async <Result>(command: string, flags: Flags): Promise<Result> => {
    const visible = new Set(vscode.window.visibleTextEditors.map((editor) => editor.document).filter((document) => document.uri.scheme === "file"));
    const before = [...visible].map((document) => ({ document, version: document.version, time: writtenAt(document) }));
    const result = await execute<Result>(command, flags);
    for (const { document, version, time } of before) {
      if (![time, undefined].includes(writtenAt(document))) {
        await reloadIfStill(document, version);
      }
    }
    return result;
  };
}
