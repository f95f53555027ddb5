//! The vocabulary in which a format is declared.

use std::collections::HashMap;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Base, Place, Pointer, Recognition, StampPlace, Storage, Update};
use crate::lexicon::{Concept, match_position};
use crate::syntax::{heading_keys, name_key};

/// What a section is for. Rules, completion, `save` and `resume` work on roles alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Goal,
    State,
    Done,
    Next,
    Blocked,
    Decisions,
    Debt,
    Files,
    Plans,
    Tests,
    Servers,
    Notes,
    /// With the dead ends.
    Constraints,
}

impl Role {
    /// What belongs in a section of this role.
    pub fn purpose(self) -> &'static str {
        match self {
            Self::Goal => "what the work is meant to achieve",
            Self::State => "where the work stands now",
            Self::Done => "what was finished, a line each",
            Self::Next => "the next steps, most urgent first",
            Self::Blocked => "what cannot proceed, and why",
            Self::Decisions => "each decision, with its reason",
            Self::Debt => "shortcuts that still need repair",
            Self::Files => "the files that matter, and why",
            Self::Plans => "the plans being followed",
            Self::Tests => "what was tested, and the result",
            Self::Servers => "port, folder and command of each dev server",
            Self::Notes => "anything else worth keeping",
            Self::Constraints => "what must not be done, and what did not work",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Info,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Headings,
    Tags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SizeLimit {
    Bytes(usize),
    Lines(usize),
}

impl Default for SizeLimit {
    fn default() -> Self {
        Self::Bytes(32 * 1024)
    }
}

/// How a section relates to its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// Part of the template; its absence is reported at this level.
    Expected(Level),
    /// Part of the format, but may be left out.
    Optional,
    /// Not part of the format. Read when it is there, and no rule objects to it.
    Extra,
}

#[derive(Clone, Debug)]
pub struct SectionSpec {
    /// As it is written in a new file.
    pub name: String,
    /// Other names, the most telling first. A `*` stands for any words.
    pub aliases: Vec<&'static str>,
    pub role: Option<Role>,
    pub requirement: Requirement,
    pub needs_text: bool,
    /// Holds running text even if it has a list.
    pub is_prose: bool,
    /// Has no inner structure, and its text is never shown.
    pub is_private: bool,
    /// Quotes an earlier checkpoint, to the end of the file.
    pub is_quotation: bool,
}

impl SectionSpec {
    pub fn new(name: &str, role: impl Into<Option<Role>>, requirement: Requirement) -> Self {
        Self {
            name: name.to_owned(),
            aliases: Vec::new(),
            role: role.into(),
            requirement,
            needs_text: false,
            is_prose: false,
            is_private: false,
            is_quotation: false,
        }
    }

    /// With other names, separated by commas.
    pub fn or(self, aliases: &'static str) -> Self {
        Self { aliases: list(aliases).collect(), ..self }
    }

    pub fn not_empty(self) -> Self {
        Self { needs_text: true, ..self }
    }

    pub fn absence(&self) -> Option<Level> {
        match self.requirement {
            Requirement::Expected(level) => Some(level),
            Requirement::Optional | Requirement::Extra => None,
        }
    }

    pub fn purpose(&self) -> String {
        self.role.map_or_else(|| format!("what belongs under {}", self.name), |role| role.purpose().to_owned())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    /// When the file was last written. A `Time` field completes it.
    Updated,
    Time,
    Created,
    /// One of these values; any value if there are none.
    Status(&'static [&'static str]),
    Slug,
    Agent,
    Branch,
    Commit,
    SessionId,
    Previous,
    Text,
}

#[derive(Clone, Debug)]
pub struct FieldSpec {
    pub name: String,
    /// Other `name_key`s.
    pub aliases: Vec<&'static str>,
    /// A name in common use and no part of the format, so it may introduce anything.
    pub is_common: bool,
    pub kind: FieldKind,
    pub absence: Option<Level>,
}

impl FieldSpec {
    pub fn new(name: &str, kind: FieldKind, absence: impl Into<Option<Level>>) -> Self {
        Self { name: name.to_owned(), aliases: Vec::new(), is_common: false, kind, absence: absence.into() }
    }

    /// With other names, separated by commas.
    pub fn or(self, aliases: &'static str) -> Self {
        Self { aliases: list(aliases).collect(), ..self }
    }

    pub fn keys(&self) -> impl Iterator<Item = String> {
        std::iter::once(name_key(&self.name)).chain(self.aliases.iter().map(|alias| (*alias).to_owned()))
    }
}

fn list(names: &'static str) -> impl Iterator<Item = &'static str> {
    names.split(',').map(str::trim).filter(|name| !name.is_empty())
}

/// A section of the format, and which of its names was used (0 for its own).
pub type SectionMatch = (usize, usize);

/// The lookup tables for a format's section names, built on first use.
#[derive(Debug, Default)]
pub struct Names {
    whole: HashMap<String, SectionMatch>,
    partial: Vec<(&'static str, SectionMatch)>,
    tags: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Format {
    pub id: String,
    /// `None` for a format that is only read.
    pub storage: Option<Storage>,
    pub places: Vec<Place>,
    /// Any one suffices. With none, the place does.
    pub recognition: &'static [Recognition],
    pub layout: Layout,
    /// The first line of a new file.
    pub title: &'static str,
    pub fields: Vec<FieldSpec>,
    /// Fields are `Label: value` lines, not front matter.
    pub labelled_fields: bool,
    pub sections: Vec<SectionSpec>,
    /// Each file in a folder supersedes the one before it.
    pub is_series: bool,
    /// Others own it and real files drift from it: structure is never an error, and paths may be another machine's.
    pub is_lenient: bool,
    /// One of the four that this program defines and follows to the letter.
    pub is_native: bool,
    /// One person's working state: kept out of git, and discarded when they start anew.
    pub is_personal: bool,
    /// A file of its name may be in an older schema, or another program's.
    pub has_old_schema: bool,
    /// It is read far from its project.
    pub needs_absolute_paths: bool,
    /// Its sections must stand in the declared order.
    pub is_ordered: bool,
    /// Its reader has nobody to ask, so a TBD is an error.
    pub must_be_decided: bool,
    /// An older file is resumed only once the user has agreed.
    pub stale_after_days: Option<i64>,
    /// In a file's name, digits behind the date belong to the topic.
    pub has_untimed_name: bool,
    /// Its status says whether the file is written to the end, and nothing about the work.
    pub status_is_of_the_document: bool,
    /// Nothing is expected, and `Label:` lines name sections too.
    pub is_free_form: bool,
    /// JSON or YAML, whose keys are its sections. It is only read.
    pub is_data: bool,
    /// The pattern of a file's name, for people.
    pub name_pattern: Option<&'static str>,
    pub size_limit: SizeLimit,
    /// Single bracketed words of its template, which are placeholders where they fill a slot.
    pub slot_words: &'static str,
    /// A team's template as written, and its slots, which are placeholders wherever they survive.
    pub template: Option<(String, Vec<String>)>,
    pub(super) names: OnceLock<Names>,
}

impl Format {
    /// An append-only series with `LATEST.md`.
    pub fn is_chain(&self) -> bool {
        self.storage.as_ref().is_some_and(|storage| storage.pointer == Pointer::Latest)
    }

    pub fn has_one_file_a_topic(&self) -> bool {
        self.storage.as_ref().is_some_and(|storage| storage.update == Update::SameTopic)
    }

    pub fn is_kept_in_handoffs(&self) -> bool {
        self.storage.as_ref().is_some_and(|storage| storage.base == Base::Handoffs)
    }

    pub fn stamp_place(&self) -> StampPlace {
        self.storage.as_ref().map(|storage| storage.stamp).unwrap_or_default()
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let mut names = Names::default();
            for (index, spec) in self.sections.iter().enumerate() {
                let key = name_key(&spec.name);
                names.whole.entry(key.clone()).or_insert((index, 0));
                names
                    .tags
                    .extend((self.layout == Layout::Tags && spec.requirement != Requirement::Extra).then_some(key));
                for (&alias, rank) in spec.aliases.iter().zip(1..) {
                    if alias.contains('*') {
                        names.partial.push((alias, (index, rank)));
                    } else {
                        names.whole.entry(alias.to_owned()).or_insert((index, rank));
                    }
                }
            }
            names
        })
    }

    pub fn tag_names(&self) -> impl Iterator<Item = &str> {
        self.names().tags.iter().map(String::as_str)
    }

    pub fn section_by_key(&self, key: &str) -> Option<SectionMatch> {
        self.names().whole.get(key).copied()
    }

    pub fn section_by_heading(&self, title: &str) -> Option<SectionMatch> {
        let keys = heading_keys(title);
        let found =
            keys.iter().find_map(|key| self.section_by_key(key)).or_else(|| self.section_by_pattern(keys.last()?))?;
        // "Next steps (completed)" and "Next steps of earlier sessions" are a record.
        let is_record = self.is_lenient
            && self.sections.get(found.0)?.role == Some(Role::Next)
            && [Concept::FinishedStatus, Concept::EarlierHeading]
                .iter()
                .any(|words| keys.iter().any(|key| words.is_among(key)));
        (!is_record).then_some(found)
    }

    /// The words that come first say what a heading is about: "Files for the next steps" lists files.
    fn section_by_pattern(&self, key: &str) -> Option<SectionMatch> {
        let fitting = self.names().partial.iter().filter_map(|(pattern, found)| {
            let is_constraint = self.sections.get(found.0)?.role == Some(Role::Constraints);
            Some(((is_constraint, match_position(pattern, key)?), *found))
        });
        fitting.min_by_key(|(rank, _)| *rank).map(|(_, found)| found)
    }

    /// The section in which content of this role is written.
    pub fn section_for(&self, role: Role) -> Option<(usize, &SectionSpec)> {
        self.sections.iter().enumerate().find(|(_, spec)| spec.role == Some(role))
    }

    pub fn field(&self, kind: FieldKind) -> Option<&FieldSpec> {
        self.fields.iter().find(|spec| spec.kind == kind)
    }

    /// This format with the common section names added, for reading a caller's Markdown.
    pub fn with_common_names(&self, is_free_form: bool) -> Self {
        let own = self.sections.iter().map(|spec| SectionSpec { is_private: false, ..spec.clone() });
        let tagged = super::built_in()
            .iter()
            .filter(|format| format.is_native && format.layout == Layout::Tags)
            .flat_map(|format| format.sections.clone());
        Self {
            layout: Layout::Tags,
            is_free_form,
            is_lenient: is_free_form,
            fields: self.fields.clone(),
            labelled_fields: self.labelled_fields,
            sections: own.chain(tagged).chain(super::vocabulary::common_sections()).collect(),
            ..Self::default()
        }
    }
}
