import { accessSync, chmodSync, constants, existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import * as vscode from "vscode";

const SUFFIX = process.platform === "win32" ? ".exe" : "";
export const SETTING = "checkpoint.serverPath";

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onPath(name: string): string[] {
  // A relative entry would let the workspace supply the program.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, name + SUFFIX));
}

function configured(): string {
  const settings = vscode.workspace.getConfiguration();
  return (vscode.workspace.isTrusted ? settings.get<string>(SETTING) : settings.inspect<string>(SETTING)?.globalValue) ?? "";
}

function candidates(context: vscode.ExtensionContext): string[] {
  const named = configured().replace(/^~(?=[\\/])/, homedir());
  if (named === "") {
    const bundled = context.asAbsolutePath(join("server", `checkpoint-lsp${SUFFIX}`));
    // Some installers drop the mode when they unpack.
    if (existsSync(bundled) && !isExecutable(bundled)) {
      chmodSync(bundled, 0o755);
    }
    return [bundled, ...onPath("checkpoint-lsp")];
  }
  if (isAbsolute(named)) {
    return [named];
  }
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  return /[\\/]/.test(named) ? folders.map((folder) => join(folder.uri.fsPath, named)) : onPath(named);
}

export function findBinary(context: vscode.ExtensionContext): string | undefined {
  return candidates(context).find(isExecutable);
}

export async function explainMissingBinary(): Promise<void> {
  const cause = configured() === "" ? "is neither bundled nor on PATH" : `is not where ${SETTING} says`;
  const remedy = "Install it with `cargo install --locked --path .` in its repository, or correct the setting.";
  if (await vscode.window.showErrorMessage(`The checkpoint-lsp server ${cause}. ${remedy}`, "Open the setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", SETTING);
  }
}
