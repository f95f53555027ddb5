//! The part of a format's declaration that says where its files are kept and how `save` writes them.

/// The link to the newest file of a chain.
pub const LATEST: &str = "LATEST.md";

/// The folder in which a format's own folder lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Base {
    #[default]
    Project,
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
    /// Always a new one, which supersedes the newest and takes over its open debt.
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

/// In `name`, `title` and `fields`, a save fills in `{date}`, `{minute}` and `{topic}`. In the last two it also fills in
/// `{title}`, `{agent}`, `{status}`, `{previous}`, and the parts of the file's name: `{file}`, `{stem}` and `{slug}`.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub base: Base,
    pub folder: &'static [&'static str],
    /// The path of a new file within the folder.
    pub name: &'static str,
    pub update: Update,
    pub pointer: Pointer,
    /// The first line of a new file.
    pub title: &'static str,
    /// The fields of a new file, in order. An empty value only keeps the place of one that every save sets.
    pub fields: &'static [(&'static str, &'static str)],
    pub stamp: StampPlace,
    pub numbers_steps: bool,
    /// What each debt item begins with.
    pub debt_prefix: &'static str,
    /// A new file lists what git has seen change, unless the caller names files.
    pub lists_changed_files: bool,
}

impl Storage {
    pub fn uses(&self, slot: &str) -> bool {
        [self.name, self.title]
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
