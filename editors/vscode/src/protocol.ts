// The parts of the server's JSON that the extension reads, and how it words them.
import { ResponseError } from "vscode-languageclient/node";

export interface Listed {
  path: string;
  name: string;
  topic: string;
  format: string;
  branch: string | null;
  updated: string | null;
  status: string | null;
  goal: string | null;
  closed: boolean;
  superseded: boolean;
  stale: boolean;
}

export interface Current {
  status: "found" | "discarded" | "deprecated_schema" | "ambiguous" | "absent";
  path: string | null;
  candidates: Listed[];
}

export interface Resumption {
  status: "resume" | "discard" | "ignore" | "absent" | "deprecated_schema" | "ambiguous" | "stale";
  path: string | null;
  reason: string | null;
  updated: string | null;
  candidates: Listed[];
  unsaved_sessions?: unknown[];
  page?: Page;
}

export interface Piece {
  text: string;
  style: "plain" | "strong" | "code" | "faint" | "alert" | "action" | "break";
  link: number | null;
}

export interface Section {
  title: string;
  kind: "paragraphs" | "bullets" | "steps" | "rows" | "alerts" | "verbatim" | "footnotes";
  lines: Piece[][];
  start: number;
}

export type Link =
  | { kind: "file"; path: string; line: number | null }
  | { kind: "diff"; path: string; old: string; commit: string }
  | { kind: "web"; url: string }
  | { kind: "step"; number: number; step: string; ending: "done" | "dropped" }
  | { kind: "session"; id: string | null }
  | { kind: "task"; path: string };

export interface Page {
  title: Piece[];
  facts: Piece[][];
  sections: Section[];
  links: Link[];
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
export const PROBE = { decision: "ignore", show: false, page: true };

export function kindOf(error: unknown): unknown {
  return error instanceof ResponseError ? (error.data as { kind?: unknown } | undefined)?.kind : undefined;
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

/** Nor into a link, as it would in a notification. */
export function unlinked(text: string): string {
  return text.replaceAll("](", "] (");
}
