// Written by checkpoint-lsp setup, which replaces this file. Delete this line to keep your own edits.
// Sends OpenCode's events to `checkpoint-lsp hook`, and its answers to the model.
import { spawnSync } from "node:child_process";

/** @type {{ isUsersOwn: boolean, reminds: boolean }} */
const SETTINGS = { isUsersOwn: false, reminds: false };

/**
 * @typedef {{ sessionID?: string, info?: { id: string, parentID?: string } }} Properties
 * @typedef {{ sessionID: string, tool: string, args?: unknown }} ToolCall
 * @typedef {{ output?: string, content?: { type: string, text?: string }[] }} ToolResult
 */

/** @param {{ directory: string }} project */
export const CheckpointLsp = async ({ directory }) => {
  /** What stands in each session's system prompt. @type {Map<string, string>} */
  const standing = new Map();
  /** A subagent works in its parent's session. @type {Map<string, string>} */
  const parents = new Map();

  /**
   * It waits, since `opencode run` ends without waiting for a plugin.
   * @param {string} name
   * @param {string} session
   * @param {object} [more]
   * @returns {string}
   */
  function send(name, session, more) {
    const event = { hook_event_name: name, session_id: parents.get(session) ?? session, cwd: directory, ...more };
    const words = ["hook", "--agent", "opencode", ...(SETTINGS.isUsersOwn ? ["--user"] : [])];
    try {
      const { stdout } = spawnSync("checkpoint-lsp", words, { input: JSON.stringify(event), encoding: "utf8", timeout: 10_000 });
      const answer = JSON.parse(stdout || "{}");
      return answer.hookSpecificOutput?.additionalContext ?? answer.reason ?? "";
    } catch {
      return "";
    }
  }

  return {
    /** @type {(input: { sessionID?: string }, output: { system: string[] }) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID || parents.has(sessionID)) return;
      if (!standing.has(sessionID)) standing.set(sessionID, send("SessionStart", sessionID, { source: "startup" }));
      const text = standing.get(sessionID);
      // Each member becomes a system message, and strict model servers refuse a second one.
      if (text) output.system[0] = output.system[0] ? `${output.system[0]}\n\n${text}` : text;
    },

    /** @type {(call: ToolCall, result: ToolResult) => Promise<void>} */
    "tool.execute.after": async ({ sessionID, tool, args }, result) => {
      if (!/write|edit|patch|bash|checkpoint/.test(tool)) return;
      const text = send("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (text && typeof result.output === "string") result.output += `\n\n${text}`;
    },

    /** @type {(input: { sessionID: string }) => Promise<void>} */
    "experimental.session.compacting": async ({ sessionID }) => {
      send("PreCompact", sessionID);
    },

    /** @type {(input: { event: { type: string, properties: Properties } }) => Promise<void>} */
    event: async ({ event: { type, properties } }) => {
      const { sessionID, info } = properties;
      if (type === "session.created" && info?.parentID) parents.set(info.id, parents.get(info.parentID) ?? info.parentID);
      if (!sessionID || parents.has(sessionID)) return;
      if (type === "session.compacted") standing.set(sessionID, send("SessionStart", sessionID, { source: "compact" }));
      if (type === "session.idle") {
        // It cannot be kept from stopping, so it hears of this with the user's next message.
        const reason = SETTINGS.reminds ? send("Stop", sessionID) : "";
        if (reason) standing.set(sessionID, reason);
        // It has no event for its end, so each pause counts as one.
        send("SessionEnd", sessionID);
      }
    },
  };
};
