//! The files that `setup` writes whole: the skill, and OpenCode's plugin.

use crate::text::fingerprint;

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

/// That of the one released skill that did not carry its own.
const CHECKSUM_OF_FIRST_SKILL: &str = "d8de1b81e19e4130";

fn checksum(skill: &str) -> String {
    let lines = skill.lines().filter(|line| !line.contains(MARK));
    fingerprint(lines.flat_map(|line| [line, "\n"]).collect::<String>().as_bytes())
}

/// The skill carries its checksum, so that any release can tell it in any clone.
pub fn is_edited_skill(skill: &str) -> bool {
    let checksum = checksum(skill);
    !skill.contains(&checksum) && checksum != CHECKSUM_OF_FIRST_SKILL
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_skill_carries_its_checksum() {
        assert!(!is_edited_skill(SKILL), "write {} into the skill", checksum(SKILL));
        assert!(!is_edited_skill(&SKILL.replace('\n', "\r\n")));
        assert!(is_edited_skill(&format!("{SKILL}Run the tests first.\n")));
    }
}
