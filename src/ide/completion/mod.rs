//! Completion, by role, in every format.

mod paths;
mod references;
mod structure;

#[cfg(test)]
mod tests;

use crate::checkpoint::{Schema, has_extension};
use crate::formats::Role;
use crate::syntax::LineKind;
use crate::syntax::date::DateTime;
use crate::text::{Span, is_blank, whole_lines};
use crate::workspace::{File, Workspace};

const MAX_ITEMS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    File,
    Folder,
    Reference,
    Section,
    Field,
    Value,
    Item,
}

/// Items come filtered and in order.
#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub detail: Option<String>,
    pub kind: CompletionKind,
    /// What was typed; on one line, and around the cursor.
    pub replaces: Span,
    pub text: String,
    /// Where in `text` the cursor belongs, if not at its end.
    pub cursor: Option<usize>,
}

impl Completion {
    fn new(kind: CompletionKind, replaces: Span, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { label: text.clone(), detail: None, kind, replaces, text, cursor: None }
    }

    fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    fn detailed(self, detail: impl Into<String>) -> Self {
        Self { detail: Some(detail.into()).filter(|detail| !detail.is_empty()), ..self }
    }
}

/// Where the cursor is, and what was typed before it.
struct Cursor<'a> {
    workspace: &'a Workspace,
    file: &'a File,
    now: DateTime,
    offset: usize,
    role: Option<Role>,
    /// From the start of the line.
    line: Span,
    /// From behind the line's markers, or its tag.
    content: Span,
    /// The word, or all of the code span or link target.
    word: Span,
    /// The rest of the line.
    after: &'a str,
    /// The backtick or parenthesis that opened the word.
    opener: Option<char>,
    in_item: bool,
    /// The editor asks by itself, because of a character that was typed.
    is_unasked: bool,
}

impl<'a> Cursor<'a> {
    fn at(workspace: &'a Workspace, file: &'a File, offset: usize, now: DateTime) -> Option<Self> {
        let checkpoint = &file.checkpoint;
        let text = &checkpoint.text;
        let parsed = checkpoint.document.line_at(offset);
        if parsed.is_some_and(|line| line.kind == LineKind::Code) {
            return None;
        }
        let whole = whole_lines(text, Span::at(offset));
        let line = whole.until(offset).trim_by(text, |c| c == '\u{feff}');
        let section = checkpoint.section_at(offset).filter(|section| offset >= section.body.start);
        let content =
            line.from(parsed.map(|line| line.content.start).or(section.map(|section| section.body.start)).unwrap_or(0));
        let typed = content.of(text).trim_start_matches(is_blank);
        let content = content.from(content.end - typed.len());
        let link = typed.rsplit_once("](").filter(|(_, target)| !target.contains([')', ' ']));
        let (opener, word) = match link {
            _ if typed.matches('`').count() % 2 == 1 => (Some('`'), typed.rsplit('`').next().map(without_command)),
            Some((_, target)) => (Some('('), Some(target)),
            None => (None, last_word(typed)),
        };
        Some(Self {
            workspace,
            file,
            now,
            offset,
            role: section.and_then(|section| section.role),
            line,
            content,
            word: Span::new(offset - word?.len(), offset),
            after: whole.from(offset).of(text).trim_end_matches(['\n', '\r']),
            opener,
            in_item: parsed.is_some_and(|line| line.kind == LineKind::Item)
                && line.until(content.start).of(text).ends_with(is_blank),
            is_unasked: false,
        })
    }

    fn typed(&self, span: Span) -> &'a str {
        span.of(&self.file.checkpoint.text)
    }

    /// Whether the word is the first thing in its item or line.
    fn leads(&self) -> bool {
        let is_bare_marker =
            self.content.is_empty() && !self.in_item && self.typed(self.line).ends_with(['-', '*', '+', '.']);
        !is_bare_marker && self.typed(self.content.until(self.word.start)).trim_matches(['`', '*', '|', ' ']).is_empty()
    }

    /// What stands behind the cursor and belongs to the thing that is being replaced. A word that the user is only
    /// typing in front of does not.
    fn rest_of_word(&self, kind: CompletionKind) -> &'a str {
        let run = |belongs: &dyn Fn(char) -> bool| self.after.split(|c| !belongs(c)).next().unwrap_or_default();
        let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
        let is_enclosed = self.opener.is_some() && self.after.contains(['`', ')']);
        match kind {
            CompletionKind::Reference if is_enclosed => run(&is_in_name),
            CompletionKind::Reference => run(&|c| c.is_ascii_digit()),
            CompletionKind::File | CompletionKind::Folder => {
                let path = run(&|c| is_in_name(c) || "./%@".contains(c)).trim_end_matches('.');
                // In a code span, a name may have spaces, up to its extension.
                let spaced = self.after.split_once('`').map_or("", |(rest, _)| rest);
                let path = if self.opener == Some('`') && !path.contains('.') && has_extension(spaced) {
                    spaced
                } else {
                    path
                };
                match path.split_inclusive('/').next() {
                    _ if !is_enclosed && !path.contains(['.', '/']) => "",
                    Some(part) if kind == CompletionKind::Folder => part,
                    _ => path,
                }
            }
            CompletionKind::Value => {
                let value = run(&|c| is_in_name(c) || ":+".contains(c));
                // The end of a comment is no part of a rule's id.
                if value.starts_with("--") || self.word.is_empty() && self.role.is_some() {
                    ""
                } else {
                    value.trim_end_matches("--")
                }
            }
            CompletionKind::Section | CompletionKind::Field | CompletionKind::Item => "",
        }
    }

    /// `text` in place of the word, with the backtick or parenthesis closed if the editor has not done that.
    fn closed(&self, kind: CompletionKind, text: &str) -> Completion {
        let closer = match self.opener {
            Some('`') if !self.after.contains('`') => "`",
            Some('(') if !self.after.contains(')') => ")",
            _ => "",
        };
        Completion::new(kind, self.word, format!("{text}{closer}")).labelled(text)
    }
}

/// Behind a `/`, a bracket is part of a folder's name: `app/[id]/`.
fn last_word(typed: &str) -> Option<&str> {
    let word = typed.rsplit(|c| is_blank(c) || "`*,;\"'|".contains(c)).next()?;
    let openers = word.rmatch_indices(['[', '(']).filter_map(|(start, _)| word.split_at_checked(start));
    openers.filter(|(before, _)| !before.ends_with('/')).find_map(|(_, rest)| rest.get(1..)).or(Some(word))
}

/// In `cat src/a`, the argument.
fn without_command(code: &str) -> &str {
    let is_argument = code.split_once(' ').is_some_and(|(first, _)| crate::checkpoint::is_command(first));
    code.rsplit(' ').next().filter(|last| is_argument && last.contains('/')).unwrap_or(code)
}

fn starts_with(text: &str, typed: &str) -> bool {
    text.to_lowercase().starts_with(&typed.to_lowercase())
}

fn has_words(text: &str, typed: &str) -> bool {
    let text = text.to_lowercase();
    typed.to_lowercase().split_whitespace().all(|word| text.contains(word))
}

pub fn complete(workspace: &Workspace, file: &File, offset: usize, is_unasked: bool, now: DateTime) -> Vec<Completion> {
    let Some(cursor) = Cursor::at(workspace, file, offset, now) else { return Vec::new() };
    // An item repeats what was typed, and editors log and remember items.
    if file.format().is_data || file.checkpoint.shown(cursor.word) != file.checkpoint.raw(cursor.word) {
        return Vec::new();
    }
    let cursor = Cursor { is_unasked, ..cursor };
    let mut items = structure::template(&cursor);
    // A `.checkpoint` with only its title so far is unknown, and on its way to being current.
    if file.checkpoint.schema == Schema::Current
        || file.checkpoint.schema == Schema::Unknown && file.checkpoint.has_format_title()
    {
        let exclusive = structure::rule_ids(&cursor).or_else(|| structure::field_values(&cursor)).or_else(|| {
            // Whoever types an id does not want the plans' paths as well.
            starts_with(cursor.typed(cursor.word), "plan-")
                .then(|| references::plans(&cursor))
                .filter(|plans| !plans.is_empty())
        });
        items.extend(exclusive.unwrap_or_else(|| {
            let sources = [
                references::plans,
                references::adrs,
                references::open_items,
                paths::paths,
                structure::fields,
                structure::sections,
                structure::dates,
            ];
            sources.into_iter().flat_map(|source| source(&cursor)).collect()
        }));
    }
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert(item.text.clone()));
    items.truncate(MAX_ITEMS);
    for item in items.iter_mut().filter(|item| item.replaces.end == offset) {
        item.replaces.end += cursor.rest_of_word(item.kind).len();
    }
    items
}
