import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

import { explainMissingBinary, findBinary, SETTING } from "./binary";
import { pull, push } from "./carrying";
import { History, Row, SWITCH } from "./history";
import { ResumePage } from "./page";
import { openBehindLatest, shownProject } from "./project";
import { type Execute, type Flags, unlinked } from "./protocol";
import { resume, search } from "./reading";
import { provideDigests, recover } from "./recovering";
import { reloading } from "./reloading";
import { begin, close, convert, migrate, provideVersions, restore, save } from "./writing";

const GATHERING_MS = 300;
/** The page follows every file, but a build must not keep git running. */
const REDRAWING_MS = 700;
/** Handoffs that are not Markdown. Other JSON and YAML is large and none of our business. */
const OTHER_FILES = [
  "**/.checkpoint",
  "**/*.txt",
  "**/*{handoff,HANDOFF,Handoff,handover,HANDOVER}*.{json,yaml,yml}",
  "**/*{handoff,handover}*/**/*.{json,yaml,yml}",
];

/** The server registers these commands, and these put VS Code's own dialogs in front of them. */
const WRAPPERS: Partial<Record<string, (execute: Execute, flags: Flags, page: ResumePage) => Promise<unknown>>> = {
  "checkpoint.resume": resume,
  "checkpoint.search": search,
  "checkpoint.recover": recover,
  "checkpoint.push": push,
  "checkpoint.pull": pull,
  "checkpoint.save": save,
  "checkpoint.new": begin,
  "checkpoint.close": close,
  "checkpoint.convert": convert,
  "checkpoint.restore": restore,
  "checkpoint.migrate": migrate,
  "checkpoint.endStep": (execute, flags) => execute("checkpoint.endStep", flags),
};

let client: LanguageClient | undefined;
/** Stand in for the server's commands while there is no server. */
const standIns: vscode.Disposable[] = [];

const execute: Execute = async <Result>(command: string, flags: Flags): Promise<Result> => {
  if (!client) {
    throw new Error("The checkpoint-lsp server is not running");
  }
  const unsaved = vscode.workspace.textDocuments.filter((document) => document.isDirty).map((document) => document.uri.toString());
  return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [{ ...flags, unsaved }] })) as Result;
};

function clientOptions(page: ResumePage, watcher: vscode.FileSystemWatcher, refresh: () => void): LanguageClientOptions {
  return {
    // Not only in the workspace: briefings live outside it. The server tells which files are checkpoints.
    documentSelector: [{ scheme: "file", language: "markdown" }, ...OTHER_FILES.map((pattern) => ({ scheme: "file", pattern }))],
    initializationOptions: { trusted: vscode.workspace.isTrusted, triggerSuggest: true, reloads: true },
    synchronize: { fileEvents: watcher },
    middleware: {
      executeCommand: async (command, args: unknown[], next): Promise<unknown> => {
        const wrapper = WRAPPERS[command];
        // The buttons above the view are passed whichever row has the focus, but are about the project.
        const flags = (args[0] instanceof Row ? {} : (args[0] ?? {})) as Flags;
        try {
          return await (wrapper ? wrapper(reloading(execute), flags, page) : next(command, args));
        } catch (error) {
          void vscode.window.showErrorMessage(unlinked(`checkpoint-lsp: ${error instanceof Error ? error.message : String(error)}`));
          return undefined;
        } finally {
          refresh();
        }
      },
    },
  };
}

function rowCommand(name: string): vscode.Disposable {
  return vscode.commands.registerCommand(`checkpoint.row.${name}`, (row: Row) =>
    vscode.commands.executeCommand(`checkpoint.${name}`, { uri: vscode.Uri.file(row.newest.path).toString() }),
  );
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const allFiles = vscode.workspace.createFileSystemWatcher("**/*");
  const checkpoints = vscode.workspace.createFileSystemWatcher("**/{.checkpoint,*.md,*.txt,HANDOFF.json,.git/logs/HEAD}");
  let pending: NodeJS.Timeout | undefined;
  const refresh = (): void => {
    clearTimeout(pending);
    pending = setTimeout(() => void Promise.all([history.refresh(), page.refresh()]), GATHERING_MS);
  };
  const page: ResumePage = new ResumePage(execute, context.asAbsolutePath("page.css"), context.workspaceState, refresh);
  const history = new History(execute, () => page.path);
  let drawing: NodeJS.Timeout | undefined;
  const redraw = (): void => {
    drawing ??= setTimeout(() => { drawing = undefined; void page.refresh(); }, REDRAWING_MS);
  };

  const start = async (): Promise<void> => {
    await deactivate();
    const command = findBinary(context);
    if (command === undefined) {
      standIns.push(...Object.keys(WRAPPERS).map((name) => vscode.commands.registerCommand(name, explainMissingBinary)));
      void explainMissingBinary();
      return;
    }
    client = new LanguageClient("checkpoint", "Checkpoint LSP", { command, args: ["server"] }, clientOptions(page, allFiles, refresh));
    await client.start();
    refresh();
    await openBehindLatest(execute);
  };
  // One at a time, since two clients would register the same commands.
  let started = Promise.resolve();
  const restart = (): Promise<void> => (started = started.then(start, start));

  let project = shownProject();
  context.subscriptions.push(
    { dispose: () => { clearTimeout(pending); clearTimeout(drawing); } },
    history,
    page,
    allFiles,
    checkpoints,
    provideVersions(),
    provideDigests(),
    allFiles.onDidCreate(redraw),
    allFiles.onDidChange(redraw),
    allFiles.onDidDelete(redraw),
    vscode.commands.registerCommand(SWITCH, () => history.switchTask()),
    checkpoints.onDidCreate(refresh),
    checkpoints.onDidChange(refresh),
    checkpoints.onDidDelete(refresh),
    ...["resume", "close", "convert", "restore"].map(rowCommand),
    vscode.commands.registerCommand("checkpoint.restartServer", restart),
    vscode.workspace.onDidSaveTextDocument(redraw),
    vscode.workspace.onDidChangeWorkspaceFolders(refresh),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => (change.affectsConfiguration(SETTING) ? restart() : undefined)),
    // A briefing may have been saved from another window.
    vscode.window.onDidChangeWindowState((state) => { if (state.focused) { refresh(); } }),
    vscode.window.onDidChangeActiveTextEditor(() => {
      void openBehindLatest(execute);
      if (project?.toString() !== shownProject()?.toString()) {
        project = shownProject();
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
