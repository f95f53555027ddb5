import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

import { explainMissingBinary, findBinary, SETTING } from "./binary";
import { WRAPPERS } from "./commands";
import { History } from "./history";
import { currentFolder, type Execute, type Flags } from "./protocol";

let client: LanguageClient | undefined;
/** Stand in for the server's commands while there is no server. */
const standIns: vscode.Disposable[] = [];

const execute: Execute = async <Result>(command: string, flags: Flags): Promise<Result> => {
  if (!client) {
    throw new Error("The checkpoint-lsp server is not running");
  }
  return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [flags] })) as Result;
};

function clientOptions(history: History, watcher: vscode.FileSystemWatcher): LanguageClientOptions {
  return {
    // Not only in the workspace: briefings live outside it. The server tells which files are checkpoints.
    documentSelector: [{ scheme: "file", language: "markdown" }, { scheme: "file", pattern: "**/.checkpoint" }],
    initializationOptions: { trusted: vscode.workspace.isTrusted },
    synchronize: { fileEvents: watcher },
    middleware: {
      executeCommand: async (command, args: unknown[], next): Promise<unknown> => {
        const wrapper = WRAPPERS[command];
        try {
          return await (wrapper ? wrapper(execute, (args[0] ?? {}) as Flags) : next(command, args));
        } catch (error) {
          void vscode.window.showErrorMessage(`checkpoint-lsp: ${error instanceof Error ? error.message : String(error)}`);
          return undefined;
        } finally {
          history.refresh();
        }
      },
    },
  };
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const history = new History(execute);
  const allFiles = vscode.workspace.createFileSystemWatcher("**/*", false, true, false);
  const checkpoints = vscode.workspace.createFileSystemWatcher("**/{.checkpoint,*.md}");
  const refresh = (): void => { history.refresh(); };

  const start = async (): Promise<void> => {
    await deactivate();
    const command = findBinary(context);
    if (command === undefined) {
      standIns.push(...Object.keys(WRAPPERS).map((name) => vscode.commands.registerCommand(name, explainMissingBinary)));
      void explainMissingBinary();
      return;
    }
    client = new LanguageClient("checkpoint", "Checkpoint LSP", { command, args: ["server"] }, clientOptions(history, allFiles));
    await client.start();
    refresh();
  };
  // One at a time, since two clients would register the same commands.
  let started = Promise.resolve();
  const restart = (): Promise<void> => (started = started.then(start, start));

  let folder = currentFolder();
  context.subscriptions.push(
    history,
    allFiles,
    checkpoints,
    checkpoints.onDidCreate(refresh),
    checkpoints.onDidChange(refresh),
    checkpoints.onDidDelete(refresh),
    vscode.window.registerTreeDataProvider("checkpoint.history", history),
    vscode.commands.registerCommand("checkpoint.restartServer", restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => (change.affectsConfiguration(SETTING) ? restart() : undefined)),
    // A briefing may have been saved from another window.
    vscode.window.onDidChangeWindowState((state) => { if (state.focused) { refresh(); } }),
    vscode.window.onDidChangeActiveTextEditor(() => {
      if (folder !== (folder = currentFolder())) {
        refresh();
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  standIns.splice(0).forEach((standIn) => void standIn.dispose());
  const running = client;
  client = undefined;
  if (running?.needsStop()) {
    await running.dispose();
  }
}
