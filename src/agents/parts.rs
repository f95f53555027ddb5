//! The files that `setup` writes whole: the skill, and OpenCode's plugin.

/// A file without these words is the user's own, and is left alone.
pub const MARK: &str = "Written by checkpoint-lsp setup";

pub const SKILL: &str = include_str!("../../editors/claude-code/skills/checkpoint/SKILL.md");
const SCRIPT: &str = include_str!("../../editors/opencode/checkpoint-lsp.js");

const REMINDS: &str = "reminds: true";

pub fn script(is_users_own: bool, reminds: bool) -> String {
    let script = SCRIPT.replace("isUsersOwn: false", &format!("isUsersOwn: {is_users_own}"));
    if reminds { script.replace("reminds: false", REMINDS) } else { script }
}

pub fn script_reminds(script: &str) -> bool {
    script.contains(REMINDS)
}
