// Recover: the digest of an agent's session, shown from memory so that no copy of the conversation is kept.
import * as vscode from "vscode";

import { askForProject, titled } from "./project";
import { age, type Execute, type Flags, plain } from "./protocol";

const SCHEME = "checkpoint-session";

interface ListedSession {
  id: string;
  agent: string;
  last_active: string;
  request: string | null;
}

interface Recovery {
  session: { id: string } | null;
  sessions?: ListedSession[];
  text: string;
}

let digest = "";
const digestChanged = new vscode.EventEmitter<vscode.Uri>();

export function provideDigests(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, { onDidChange: digestChanged.event, provideTextDocumentContent: () => digest });
}

export async function recover(execute: Execute, given: Flags): Promise<unknown> {
  const uri = typeof given.uri === "string" ? given.uri : await askForProject("Recover");
  if (uri === undefined) {
    return undefined;
  }
  const flags = { ...given, uri };
  const found = await execute<Recovery>("checkpoint.recover", flags);
  if (given.save === true || given.list === true || given.show === false) {
    return found;
  }
  if (!found.session) {
    void pickSession(execute, uri);
    return found;
  }
  digest = found.text;
  const address = vscode.Uri.from({ scheme: SCHEME, path: "/Recovered session" });
  digestChanged.fire(address);
  await vscode.window.showTextDocument(address);
  void offerSave({ uri, id: found.session.id, save: true });
  return found;
}

/** A session that seems to have left nothing may still be wanted. */
async function pickSession(execute: Execute, uri: string): Promise<void> {
  const { sessions = [] } = await execute<Recovery>("checkpoint.recover", { uri, list: true });
  if (sessions.length === 0) {
    await vscode.window.showInformationMessage(titled("No agent has a log of a session in this project"));
    return;
  }
  const items = sessions.map(({ id, agent, last_active, request }) => ({ label: plain(request) || plain(id), description: `${agent}, ${age(last_active)}`, id }));
  const picked = await vscode.window.showQuickPick(items, { title: titled("No session left work unsaved. Show one anyway?") });
  if (picked) {
    await vscode.commands.executeCommand("checkpoint.recover", { uri, id: picked.id });
  }
}

async function offerSave(flags: Flags): Promise<void> {
  if (await vscode.window.showInformationMessage("This digest is not kept anywhere.", "Save as a checkpoint")) {
    await vscode.commands.executeCommand("checkpoint.recover", flags);
  }
}
