//! Where a format's files live.

use wildmatch::WildMatch;

use crate::lexicon::Concept;
use crate::syntax::name_key;

/// How a file in one of a format's places shows that it is in that format.
#[derive(Clone, Copy, Debug)]
pub enum Recognition {
    /// Its name begins with a date and a time.
    TimedName,
    /// Front matter has all of these keys.
    Fields(&'static [&'static str]),
    /// Front matter has this key with this value.
    FieldValue(&'static str, &'static str),
    /// It has this many of the declared sections.
    Sections(usize),
    /// It has this section.
    Section(&'static str),
    /// It has one of the declared tags.
    AnyTag,
    /// It is blank, in a folder that the format owns.
    Blank,
    /// It lies under `$HANDOFFS`.
    InHandoffs,
    /// It has a goal, steps or progress.
    TellsOfWork,
    /// It has open work, and tells where that stands.
    HandsWorkOver,
}

/// In a folder pattern, stands for the configured documentation folder.
pub const DOCS: &str = "{docs}";

#[derive(Clone, Copy, Debug)]
enum Folder {
    Anywhere,
    /// Directly in these folders, whose parent is the root for paths.
    Rooted(&'static [&'static str]),
    /// Directly in these folders.
    In(&'static [&'static str]),

    /// At any depth below a folder with a name such as `handoffs`.
    Handoffs,
}

/// A pattern for the name of a file.
#[derive(Clone, Copy, Debug)]
enum Name {
    Glob(&'static str),
    /// One of the lexicon's names, in any case and with any separator, and one of these extensions.
    Words(Concept, &'static [&'static str]),
    Any(&'static [&'static str]),
}

pub(super) const TEXT: &[&str] = &["md", "txt"];
pub(super) const DATA: &[&str] = &["json", "yaml", "yml"];

/// A folder and a file name. In a glob, `*` stands for any text and `?` for one character.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    folder: Folder,
    name: Name,
    any_case: bool,
    /// What a file here must show besides, where its place leaves doubt.
    pub needs: Option<Recognition>,
    /// The file describes a project that it does not lie in.
    pub is_detached: bool,
}

/// A file that is tried against many places. `folders` lead to it, the last `inside` of them within its project.
pub struct Spot<'a> {
    folders: &'a [&'a str],
    name: &'a str,
    docs: &'a [&'a str],
    stem_key: String,
    is_in_handoff_folder: bool,
    holds_instructions: bool,
}

impl<'a> Spot<'a> {
    pub fn new(folders: &'a [&'a str], inside: usize, name: &'a str, docs: &'a [&'a str]) -> Self {
        Self {
            folders,
            name,
            docs,
            stem_key: name_key(name.rsplit_once('.').map_or(name, |(stem, _)| stem)),
            is_in_handoff_folder: folders.iter().rev().take(inside).any(|folder| is_handoff_folder(folder)),
            holds_instructions: holds_instructions(folders, inside),
        }
    }
}

impl Place {
    fn new(folder: Folder, name: &'static str) -> Self {
        Self { folder, name: Name::Glob(name), any_case: false, needs: None, is_detached: false }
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

    pub(super) fn in_handoff_folders(extensions: &'static [&'static str]) -> Self {
        Self { name: Name::Any(extensions), ..Self::new(Folder::Handoffs, "").in_any_case() }
    }

    pub(super) fn named(names: Concept, extensions: &'static [&'static str]) -> Self {
        Self { name: Name::Words(names, extensions), ..Self::anywhere("").in_any_case() }
    }

    pub(super) fn needing(self, sign: Recognition) -> Self {
        Self { needs: Some(sign), ..self }
    }

    pub(super) fn in_any_case(self) -> Self {
        Self { any_case: true, ..self }
    }

    pub(super) fn detached(self) -> Self {
        Self { is_detached: true, ..self }
    }

    /// Whether a file lies here.
    /// For a place that fixes the root, gives the number of folders between the root and the file.
    pub fn holds(&self, spot: &Spot) -> Option<Option<usize>> {
        let Spot { folders, name, docs, .. } = *spot;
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
            Folder::Handoffs => spot.is_in_handoff_folder.then_some(None)?,
        };
        // A file called handoff among an agent's commands or skills tells how to write one.
        let is_instruction = self.any_case && depth.is_none() && spot.holds_instructions;
        let is_named = match self.name {
            Name::Glob(pattern) => same(pattern, name),
            Name::Words(names, extensions) => stem(name, extensions).is_some() && names.fits(&spot.stem_key),
            Name::Any(extensions) => stem(name, extensions).is_some(),
        };
        (is_named && !is_instruction).then_some(depth)
    }
}

fn holds_instructions(folders: &[&str], inside: usize) -> bool {
    const KINDS: &[&str] =
        &["commands", "command", "skills", "rules", "prompts", "templates", "agents", "workflows", "hooks"];
    let is_store = |folder: &&&str| folder.ends_with(['s', 'S']) && is_handoff_folder(folder);
    folders.iter().rev().take(inside).take_while(|folder| !is_store(folder)).any(|folder| KINDS.contains(folder))
}

/// `None` unless the name ends in one of `extensions`.
fn stem<'a>(name: &'a str, extensions: &[&str]) -> Option<&'a str> {
    let (stem, own) = name.rsplit_once('.')?;
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)).then_some(stem)
}

fn is_markdown(name: &str) -> bool {
    stem(name, &["md"]).is_some()
}

/// Markdown or plain text, which can be read as a free-form handoff.
pub fn is_text_name(name: &str) -> bool {
    stem(name, TEXT).is_some()
}

/// Whether any built-in format could have a file of this name.
pub fn is_checkpoint_name(name: &str) -> bool {
    name == ".checkpoint" || is_text_name(name) || stem(name, DATA).is_some()
}

pub fn is_handoff_folder(name: &str) -> bool {
    Concept::HandoffFolder.has(&name_key(name))
}

/// A README, a template or an agent's standing instructions, which is never a checkpoint. A dated name about templates is one.
pub fn is_skipped_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let stem = stem(&lower, &[TEXT, DATA].concat()).unwrap_or(&lower);
    let mut words = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_template =
        stem.contains("template") && !stem.contains(|c: char| c.is_ascii_digit()) && words.clone().count() <= 3;
    is_template
        || words.next() == Some("readme")
        || ["claude", "agents", "gemini"].contains(&stem) && name.starts_with(&stem.to_uppercase())
}

/// Folders in which checkpoints lie at any depth, and which are visited even if git ignores them.
pub fn shelters_places(folder: &str) -> bool {
    [".planning", "thoughts"].iter().any(|name| name.eq_ignore_ascii_case(folder)) || is_handoff_folder(folder)
}

/// Folders on the way to a place, which are entered even if git ignores them.
pub fn leads_to_a_place(folder: &str, docs: &[&str]) -> bool {
    [".ai", ".claude", ".remember", "checkpoints", "context", "memory-bank"].contains(&folder)
        || docs.contains(&folder)
        || shelters_places(folder)
}
