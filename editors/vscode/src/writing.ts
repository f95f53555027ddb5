// The commands that write. The server carries them out and reports; this asks, in VS Code's own dialogs.
import * as vscode from "vscode";

import { activeDocument, askForProject, type Subject, subjectOf, titled, writeBuffer } from "./project";
import { age, type Execute, type Flags, kindOf, plain, unlinked } from "./protocol";

interface Formats {
  formats: { id: string; place: string }[];
  used: string | null;
}

interface Versions {
  path: string | null;
  versions: { number: number; time: string | null; goal: string | null; change: string; current: boolean }[];
}

/** A written buffer follows the disk; an unsaved one would ask later which of the two to keep. */
async function written(execute: Execute, given: Flags, action: string): Promise<Subject | undefined> {
  const subject = await subjectOf(execute, given.uri, action);
  return subject?.checkpoint && !(await writeBuffer(subject.uri)) ? undefined : subject;
}

/** A migration is an edit in the editor, so that it can be undone. Agents read the disk. */
export async function withMigrationWritten<Result>(command: () => Promise<Result>): Promise<Result> {
  const isSession = (document: vscode.TextDocument): boolean => document.uri.path.endsWith("/.checkpoint");
  const before = new Map(vscode.workspace.textDocuments.filter(isSession).map((document) => [document, document.version]));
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
  if (!subject || (subject.checkpoint?.superseded === false && !(await writeBuffer(subject.uri)))) {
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
  return to === undefined ? undefined : replacingIfAgreed(execute, "checkpoint.convert", { ...given, uri: subject.uri, to });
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
    .map((version) => ({ label: `Version ${String(version.number)}`, description: `${age(version.time)} · ${plain(version.change)}`, detail: plain(version.goal), to: version.number }));
  const name = path === null ? "this project's checkpoint" : vscode.workspace.asRelativePath(path);
  if (items.length === 0) {
    void vscode.window.showInformationMessage(unlinked(`No other version of ${name} is kept`));
    return undefined;
  }
  const picked = await vscode.window.showQuickPick(items, { title: `Restore which version of ${name}?`, matchOnDetail: true });
  return picked && execute("checkpoint.restore", { ...flags, path, to: picked.to });
}

export async function migrate(execute: Execute, given: Flags): Promise<unknown> {
  const active = activeDocument()?.uri;
  const isMeant = active && /\/(\.checkpoint|\.ai\/MEMORY\.md)$/.test(active.path);
  const uri = given.uri ?? (isMeant ? active.toString() : await askForProject("Migrate"));
  return uri === undefined ? undefined : withMigrationWritten(() => execute("checkpoint.migrate", { ...given, uri }));
}
