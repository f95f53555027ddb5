//! Where a format's files live.

use wildmatch::WildMatch;

/// In a folder pattern, stands for the configured documentation folder.
pub const DOCS: &str = "{docs}";

#[derive(Clone, Copy, Debug)]
enum Folder {
    Anywhere,
    /// Directly in these folders, whose parent is the root for paths.
    Rooted(&'static [&'static str]),
    /// Directly in these folders.
    In(&'static [&'static str]),
    /// At any depth below a folder of this name.
    Below(&'static str),
}

/// A folder and a file name, in which `*` stands for any text and `?` for one character.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    folder: Folder,
    name: &'static str,
    any_case: bool,
    /// The file describes a project that it does not lie in.
    pub is_detached: bool,
}

impl Place {
    fn new(folder: Folder, name: &'static str) -> Self {
        Self { folder, name, any_case: false, is_detached: false }
    }

    pub(super) fn anywhere(name: &'static str) -> Self {
        Self::new(Folder::Anywhere, name)
    }

    pub(super) fn rooted(folders: &'static [&'static str], name: &'static str) -> Self {
        Self::new(Folder::Rooted(folders), name)
    }

    pub(super) fn inside(folders: &'static [&'static str], name: &'static str) -> Self {
        Self::new(Folder::In(folders), name)
    }

    pub(super) fn below(folder: &'static str) -> Self {
        Self::new(Folder::Below(folder), "*.md").in_any_case()
    }

    pub(super) fn in_any_case(self) -> Self {
        Self { any_case: true, ..self }
    }

    pub(super) fn detached(self) -> Self {
        Self { is_detached: true, ..self }
    }

    /// Whether a file lies here. `folders` lead to it, the last `inside` of them within its project.
    /// For a place that fixes the root, gives the number of folders between the root and the file.
    pub fn holds(&self, folders: &[&str], inside: usize, name: &str, docs: &[&str]) -> Option<Option<usize>> {
        let same = |pattern: &str, name: &str| match pattern {
            "*.md" => is_markdown(name),
            _ if !pattern.contains(['*', '?']) => {
                pattern == name || (self.any_case && pattern.eq_ignore_ascii_case(name))
            }
            _ if self.any_case => WildMatch::new_case_insensitive(pattern).matches(name),
            _ => WildMatch::new(pattern).matches(name),
        };
        let suffix = |patterns: &[&str]| {
            let mut actual = folders.iter().rev();
            let wanted =
                patterns.iter().flat_map(|pattern| if *pattern == DOCS { docs } else { std::slice::from_ref(pattern) });
            wanted
                .rev()
                .all(|pattern| actual.next().is_some_and(|folder| same(pattern, folder)))
                .then(|| folders.len() - actual.len())
        };
        let depth = match self.folder {
            Folder::Anywhere => None,
            Folder::Rooted(patterns) => Some(suffix(patterns)?),
            Folder::In(patterns) => suffix(patterns).map(|_| None)?,
            Folder::Below(wanted) => {
                folders.iter().rev().take(inside).any(|folder| same(wanted, folder)).then_some(None)?
            }
        };
        // A file called handoff among an agent's commands or skills tells how to write one.
        let is_instruction = self.any_case && depth.is_none() && holds_instructions(folders, inside);
        (same(self.name, name) && !is_instruction).then_some(depth)
    }
}

fn holds_instructions(folders: &[&str], inside: usize) -> bool {
    const KINDS: &[&str] =
        &["commands", "command", "skills", "rules", "prompts", "templates", "agents", "workflows", "hooks"];
    let is_store = |folder: &&&str| folder.eq_ignore_ascii_case("handoffs");
    folders.iter().rev().take(inside).take_while(|folder| !is_store(folder)).any(|folder| KINDS.contains(folder))
}

fn is_markdown(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("md"))
}

/// Whether any built-in format could have a file of this name.
pub fn is_checkpoint_name(name: &str) -> bool {
    name == ".checkpoint" || is_markdown(name)
}

/// A README, a template or an agent's standing instructions, which is never a checkpoint. A dated name about templates is one.
pub fn is_skipped_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let stem = lower.strip_suffix(".md").unwrap_or(&lower);
    let mut words = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_template =
        stem.contains("template") && !stem.contains(|c: char| c.is_ascii_digit()) && words.clone().count() <= 3;
    is_template
        || words.next() == Some("readme")
        || ["claude", "agents", "gemini"].contains(&stem) && name.starts_with(&stem.to_uppercase())
}

/// Folders in which checkpoints lie at any depth, and which are visited even if git ignores them.
pub fn shelters_places(folder: &str) -> bool {
    [".planning", "thoughts", "handoff", "handoffs", ".handoff", ".handoffs"]
        .iter()
        .any(|name| name.eq_ignore_ascii_case(folder))
}

/// Folders on the way to a place, which are entered even if git ignores them.
pub fn leads_to_a_place(folder: &str, docs: &[&str]) -> bool {
    [".ai", ".claude", "checkpoints", "context", "memory-bank"].contains(&folder)
        || docs.contains(&folder)
        || shelters_places(folder)
}
