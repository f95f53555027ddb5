//! The part of a format's declaration that says where its files are kept and how `save` writes them.

/// The link to the newest file of a chain.
pub const LATEST: &str = "LATEST.md";

/// The folder in which a format's own folder lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    #[default]
    Project,
    /// The project, or its main worktree where the convention that owns the format is set up there.
    MainWorktree,
    /// The project's folder under `$HANDOFFS`.
    Handoffs,
}

/// Which file a save writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Update {
    /// The one with the name that a new file would get.
    #[default]
    SameName,
    /// The one about the same topic, whatever its date.
    SameTopic,
    /// The one that `resume` would pick, wherever it lies.
    Current,
    /// Always a new one, which supersedes the newest.
    Successor,
}

/// What a save points at the file that it wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pointer {
    #[default]
    Nothing,
    /// `LATEST.md` beside it.
    Latest,
    /// This terminal's relay pointer.
    Terminal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum StampPlace {
    /// A comment below the title and the fields.
    #[default]
    Header,
    /// A comment on the last line.
    End,
    FrontMatter,
}

/// In `name`, a save fills in `{date}`, `{hour}`, `{minute}`, `{second}` and `{topic}`. The slots of `title` and `fields`
/// are those of `Slots`.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub base: Base,
    pub folder: Vec<String>,
    /// The path of a new file within the folder.
    pub name: String,
    pub update: Update,
    pub pointer: Pointer,
    /// The first line of a new file.
    pub title: &'static str,
    /// The fields of a new file, in order. An empty value only keeps the place of one that every save sets.
    pub fields: Vec<(String, &'static str)>,
    /// What a new file has between its title and its sections.
    pub opening: &'static str,
    /// The sections that a new file has besides the expected ones.
    pub more_sections: &'static [&'static str],
    /// Its words for work that is underway, blocked and finished.
    pub statuses: [&'static str; 3],
    /// A section that names the first step again.
    pub repeats_first_step: Option<&'static str>,
    /// Its other readers load only its own sections, so any others are written below the goal.
    pub nests_extras: bool,
    pub stamp: StampPlace,
    pub numbers_steps: bool,
    /// What each debt item begins with.
    pub debt_prefix: &'static str,
    /// A new file lists what git has seen change, unless the caller names files.
    pub lists_changed_files: bool,
}

impl Storage {
    pub fn uses(&self, slot: &str) -> bool {
        [self.name.as_str(), self.title]
            .into_iter()
            .chain(self.fields.iter().map(|(_, value)| *value))
            .any(|text| text.contains(slot))
    }
}

/// `pattern` with each `{slot}` replaced by its value. A value is not searched for slots.
pub fn fill_in(pattern: &str, values: &[(&str, &str)]) -> String {
    let mut parts = pattern.split('{');
    let mut text = parts.next().unwrap_or_default().to_owned();
    for (slot, rest) in parts.filter_map(|part| part.split_once('}')) {
        text.extend(values.iter().filter(|(name, _)| *name == slot).map(|(_, value)| *value));
        text.push_str(rest);
    }
    text
}

pub(super) fn folders(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| (*name).to_owned()).collect()
}

pub(super) fn fields(fields: &[(&str, &'static str)]) -> Vec<(String, &'static str)> {
    fields.iter().map(|(name, value)| ((*name).to_owned(), *value)).collect()
}
