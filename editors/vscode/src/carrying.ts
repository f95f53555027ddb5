// Push and Pull. The server lists what would be sent, and asks.
import * as vscode from "vscode";

import { askForProject, subjectOf, titled } from "./project";
import type { Execute, Flags } from "./protocol";

let lastPlace = "origin";

async function askForPlace(given: unknown, title: string): Promise<string | undefined> {
  // Git sees only the disk, so typed text would stay behind, or stand against what arrives.
  const unsaved = vscode.workspace.textDocuments.find((document) => document.isDirty && document.uri.scheme === "file");
  if (unsaved) {
    void vscode.window.showErrorMessage(`Save or revert ${vscode.workspace.asRelativePath(unsaved.uri)} first`);
    return undefined;
  }
  const prompt = "A remote's name or address, or a file that ends in .bundle";
  const place = typeof given === "string" ? given : await vscode.window.showInputBox({ title: titled(title), prompt, value: lastPlace });
  lastPlace = place ?? lastPlace;
  return place;
}

export async function push(execute: Execute, given: Flags): Promise<unknown> {
  const subject = await subjectOf(execute, given.uri, "Push");
  const destination = subject && (await askForPlace(given.destination, "Push the task to"));
  return destination === undefined ? undefined : execute("checkpoint.push", { ...given, uri: subject?.uri, destination });
}

export async function pull(execute: Execute, given: Flags): Promise<unknown> {
  const uri = typeof given.uri === "string" ? given.uri : await askForProject("Pull");
  const source = uri === undefined ? undefined : await askForPlace(given.source, "Pull a task from");
  return source === undefined ? undefined : execute("checkpoint.pull", { ...given, uri, source });
}
