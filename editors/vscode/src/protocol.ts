// The parts of the server's JSON that the extension reads, and how it words them.
import * as vscode from "vscode";

export interface Listed {
  path: string;
  name: string;
  format: string;
  updated: string | null;
  status: string | null;
  goal: string | null;
}

export interface Resumption {
  status: "resume" | "discard" | "ignore" | "absent" | "deprecated_schema" | "ambiguous" | "stale";
  path: string | null;
  reason: string | null;
  goal: string | null;
  updated: string | null;
  candidates: Listed[];
}

export interface Match {
  path: string;
  line: number;
  section: string | null;
  text: string;
}

export type Flags = Record<string, unknown>;
export type Execute = <Result>(command: string, flags: Flags) => Promise<Result>;

/** With these, `checkpoint.resume` tells what it would pick, and asks, shows and changes nothing. */
export const PROBE = { decision: "ignore", show: false };

/** The folder of the active document, else the first. */
export function currentFolder(): string | undefined {
  const active = vscode.window.activeTextEditor?.document.uri;
  return ((active && vscode.workspace.getWorkspaceFolder(active)) ?? vscode.workspace.workspaceFolders?.[0])?.uri.toString();
}

export function age(time: string | null): string {
  if (time === null) {
    return "undated";
  }
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  const units = [["d", 1440], ["h", 60], ["m", 1]] as const;
  const [unit, size] = units.find(([, size]) => minutes >= size) ?? [];
  return size ? `${String(Math.floor(minutes / size))}${unit} ago` : minutes < -10 ? "in the future" : "just now";
}

/** A checkpoint's text must not turn into an icon. */
export function plain(text: string | null): string {
  return (text ?? "").replaceAll("$(", "\\$(");
}
