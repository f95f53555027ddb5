// The commands that write. The server carries them out and reports; this asks, in VS Code's own dialogs.
import { existsSync, readFileSync } from "node:fs";
import * as vscode from "vscode";

import { activeDocument, askForProject, closeTabs, type Subject, subjectOf, titled, writeBuffer } from "./project";
import { age, type Execute, type Flags, kindOf, plain, unlinked } from "./protocol";

const VERSION = "checkpoint-version";

/** A kept version, for a diff. It is read-only, since the copy is all that is left of that text. */
export function provideVersions(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(VERSION, {
    provideTextDocumentContent: ({ query }) => (query === "" ? "" : readFileSync(query, "utf8")),
  });
}

interface Formats {
  formats: { id: string; place: string }[];
  used: string | null;
}

interface Versions {
  path: string | null;
  versions: { number: number; time: string | null; goal: string | null; change: string; current: boolean; copy: string }[];
}

/** A written buffer follows the disk; an unsaved one would ask later which of the two to keep. */
async function written(execute: Execute, given: Flags, action: string): Promise<Subject | undefined> {
  const subject = await subjectOf(execute, given.uri, action);
  return subject?.checkpoint && !(await writeBuffer(subject)) ? undefined : subject;
}

/** In a document with unsaved edits, a migration is one more edit. Agents read the disk. */
export async function withMigrationWritten<Result>(command: () => Promise<Result>): Promise<Result> {
  const isSession = (document: vscode.TextDocument): boolean => document.uri.path.endsWith("/.checkpoint");
  const before = new Map(vscode.workspace.textDocuments.filter((document) => isSession(document) && document.isDirty).map((document) => [document, document.version]));
  const result = await command();
  for (const [document, version] of before) {
    if (document.isDirty && document.version !== version && document.getText().startsWith("# Session checkpoint")) {
      await document.save();
    }
  }
  return result;
}

export async function save(execute: Execute, given: Flags): Promise<unknown> {
  const subject = await subjectOf(execute, given.uri, "Save");
  if (!subject || (subject.checkpoint?.superseded === false && !(await writeBuffer(subject)))) {
    return undefined;
  }
  try {
    return await withMigrationWritten(() => execute("checkpoint.save", { ...given, uri: subject.uri }));
  } catch (error) {
    // The user has just turned down the migration.
    if (kindOf(error) === "old-schema" && given.decision === undefined && given.show !== false) {
      return undefined;
    }
    throw error;
  }
}

async function pickFormat(formats: Formats["formats"], title: string): Promise<string | undefined> {
  const items = formats.map((format) => ({ label: format.id, description: format.place }));
  return (await vscode.window.showQuickPick(items, { title, matchOnDescription: true }))?.label;
}

/** Some formats have one file only. */
async function replacingIfAgreed(execute: Execute, command: string, flags: Flags): Promise<unknown> {
  try {
    return await execute(command, flags);
  } catch (error) {
    if (kindOf(error) !== "exists") {
      throw error;
    }
    const detail = "This format keeps one checkpoint in a project. The present text is kept, and Restore brings it back.";
    const agreed = await vscode.window.showWarningMessage("Replace the present checkpoint?", { modal: true, detail }, "Replace");
    return agreed ? execute(command, { ...flags, force: true }) : undefined;
  }
}

export async function begin(execute: Execute, given: Flags): Promise<unknown> {
  const uri = given.uri ?? (await written(execute, {}, "Begin a checkpoint"))?.uri;
  if (uri === undefined) {
    return undefined;
  }
  const prompt = "What is the work about? Open steps and debt are carried over.";
  const topic = given.topic ?? (await vscode.window.showInputBox({ title: titled("New checkpoint"), prompt }));
  if (!topic) {
    return undefined;
  }
  const { formats, used } = await execute<Formats>("checkpoint.formats", { uri });
  const format = given.format ?? used ?? (await pickFormat(formats, titled("Which format is this project to use?")));
  return format === undefined ? undefined : replacingIfAgreed(execute, "checkpoint.new", { ...given, uri, topic, format });
}

export async function close(execute: Execute, given: Flags): Promise<unknown> {
  const subject = await written(execute, given, "Close a checkpoint");
  return subject && execute("checkpoint.close", { ...given, uri: subject.uri });
}

export async function convert(execute: Execute, given: Flags): Promise<unknown> {
  const subject = await written(execute, given, "Convert a checkpoint");
  if (!subject) {
    return undefined;
  }
  const { formats, used } = await execute<Formats>("checkpoint.formats", { uri: subject.uri });
  const others = formats.filter((format) => format.id !== (subject.checkpoint?.format ?? used));
  const to = given.to ?? (await pickFormat(others, titled(`Convert ${subject.checkpoint?.name ?? "the current checkpoint"} to`)));
  if (to === undefined) {
    return undefined;
  }
  const flags = { ...given, uri: subject.uri, to };
  const notes = given.to === undefined ? (given.notes ?? (await askAboutNotes(execute, flags))) : (given.notes ?? false);
  return notes === undefined ? undefined : replacingIfAgreed(execute, "checkpoint.convert", { ...flags, notes });
}

/** Undefined if the user gives up. */
async function askAboutNotes(execute: Execute, flags: Flags): Promise<boolean | undefined> {
  // The conversion itself reports any error.
  const trial = await execute<{ notes_skipped: boolean }>("checkpoint.convert", { ...flags, diff: true, force: true, show: false }).catch(() => undefined);
  if (trial?.notes_skipped !== true) {
    return false;
  }
  const items = [
    { label: "Leave the Notes out", notes: false },
    { label: "Include the Notes", description: "whoever reads the new file sees them", notes: true },
  ];
  return (await vscode.window.showQuickPick(items, { title: "This checkpoint has private Notes" }))?.notes;
}

export async function restore(execute: Execute, given: Flags): Promise<unknown> {
  const subject = await written(execute, given, "Restore a checkpoint");
  if (!subject) {
    return undefined;
  }
  const flags = { ...given, uri: subject.uri };
  if (given.to !== undefined || given.list === true) {
    return execute("checkpoint.restore", flags);
  }
  const { path, versions } = await execute<Versions>("checkpoint.restore", { ...flags, list: true, show: false });
  const items = versions
    .filter((version) => !version.current)
    .map((version) => ({ label: `Version ${String(version.number)}`, description: `${age(version.time)} · ${plain(version.change)}`, detail: plain(version.goal), version }));
  const name = path === null ? "this project's checkpoint" : vscode.workspace.asRelativePath(path);
  if (items.length === 0) {
    void vscode.window.showInformationMessage(unlinked(`No other version of ${name} is kept`));
    return undefined;
  }
  let previews: Thenable<unknown> = Promise.resolve();
  const preview = ({ version }: (typeof items)[number]): void => {
    const then = vscode.Uri.file(path ?? "").with({ scheme: VERSION, query: version.copy });
    const title = `${name} (now ↔ version ${String(version.number)})`;
    const now = path !== null && existsSync(path) ? vscode.Uri.file(path) : then.with({ query: "" });
    previews = previews.then(() => vscode.commands.executeCommand("vscode.diff", now, then, title, { preserveFocus: true, preview: true }));
  };
  const title = `Restore which version of ${name}?`;
  const picked = await vscode.window.showQuickPick(items, { title, matchOnDetail: true, ignoreFocusOut: true, onDidSelectItem: preview });
  await previews;
  await closeTabs((input) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === VERSION);
  return picked && execute("checkpoint.restore", { ...flags, path, to: picked.version.number });
}

export async function migrate(execute: Execute, given: Flags): Promise<unknown> {
  const active = activeDocument()?.uri;
  const isMeant = active && /\/(\.checkpoint|\.ai\/MEMORY\.md)$/.test(active.path);
  const uri = given.uri ?? (isMeant ? active.toString() : await askForProject("Migrate"));
  return uri === undefined ? undefined : withMigrationWritten(() => execute("checkpoint.migrate", { ...given, uri }));
}
