//! The issues and pull or merge requests that a checkpoint's plan, steps and blockers name.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::checkpoint::{Checkpoint, has_extension};
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::{InlineKind, name_key};
use crate::text::Span;

const MAX_MENTIONS: usize = 500;
/// How many words before a ticket may say that its step only refers to it.
const REACH_WORDS: usize = 4;

#[derive(Clone, Debug)]
pub struct TicketMention {
    pub span: Span,
    /// Without one, that of the origin is meant. So too for the project.
    pub host: Option<String>,
    pub project: Option<String>,
    pub number: u32,
    /// A pull or merge request.
    pub is_request: bool,
    /// Written as only GitLab does.
    pub is_like_gitlab: bool,
    pub role: Role,
    /// As in "Deploy after #7": the step is not that ticket's work.
    pub is_aside: bool,
}

/// No part of a project's name may begin with a dot or a dash, so that none can climb a path or pass for an option.
static TICKET: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let project = r"[A-Za-z0-9_][A-Za-z0-9_.-]*(?:/[A-Za-z0-9_][A-Za-z0-9_.-]*)+";
    let address = format!(
        r"https?://(?<host>[A-Za-z0-9][A-Za-z0-9.-]*(?::[0-9]+)?)/(?<path>{project})/(?<dash>-/)?(?<kind>issues|pull|merge_requests|work_items)/"
    );
    Regex::new(&format!(r"(?:{address}|(?<project>{project})?(?<sign>[#!]))(?<number>[1-9][0-9]{{0,8}})(?-u:\b)")).ok()
});

impl Checkpoint {
    /// The plan's come first.
    pub fn ticket_mentions(&self) -> Vec<TicketMention> {
        let parts = [
            (Role::Plans, self.entries(Role::Plans)),
            (Role::Next, self.next_steps_with_repeats()),
            (Role::Blocked, self.open_entries(Role::Blocked)),
        ];
        let mut mentions = Vec::new();
        for (role, entry) in parts.iter().flat_map(|(role, entries)| entries.iter().map(|entry| (*role, entry))) {
            let span = entry.span.from(entry.content.start);
            for found in TICKET.iter().flat_map(|pattern| pattern.captures_iter(self.shown(span))) {
                if mentions.len() == MAX_MENTIONS {
                    return mentions;
                }
                mentions.extend(self.ticket_mention(&found, role, entry.content));
            }
        }
        mentions
    }

    /// `first_line` is that of its step.
    fn ticket_mention(&self, found: &Captures, role: Role, first_line: Span) -> Option<TicketMention> {
        let part = |name| found.name(name).map(|part| part.as_str());
        let span = Span::locate(self.masked(), found.get(0)?.as_str());
        let line = self.document.line_at(span.start).filter(|line| line.is_prose())?;
        let reach = self.text.floor_char_boundary(span.start.saturating_sub(100)).max(line.content.start);
        let before = self.raw(Span::new(reach.min(span.start), span.start));
        let inline = self.document.inline_at(span.start).map(|inline| inline.kind);
        let key = name_key(before.rsplit("](").last().unwrap_or(before));
        let nearest: Vec<&str> = key.split(' ').collect();
        let nearest = nearest.get(nearest.len().saturating_sub(REACH_WORDS)..).unwrap_or_default();
        if inline == Some(InlineKind::Comment) {
            return None;
        } else if part("host").is_none() {
            let is_in_a_word = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "&/#.:=".contains(c));
            let is_a_file = part("project").is_some_and(|path| has_extension(path) && inline.is_some());
            let is_counted =
                part("project").is_none() && nearest.last().is_some_and(|word| Concept::NumberedThing.has(word));
            // The words of a link only repeat its address.
            let is_linked = self.raw(line.content.from(span.end)).starts_with("](");
            if is_in_a_word || is_a_file || is_counted || is_linked {
                return None;
            }
        }
        let owner = self.document.line_at(first_line.start).map(|first| first.item);
        Some(TicketMention {
            span,
            host: part("host").map(|host| host.to_lowercase().trim_start_matches("www.").to_owned()),
            project: part("path").or(part("project")).map(str::to_owned),
            number: part("number")?.parse().ok()?,
            is_request: matches!(part("kind"), Some("pull" | "merge_requests")) || part("sign") == Some("!"),
            is_like_gitlab: part("dash").is_some()
                || part("kind") == Some("merge_requests")
                || part("sign") == Some("!"),
            role,
            // A ticket of one of its details does not finish a step.
            is_aside: owner != Some(line.item) || Concept::TicketRelation.is_among(&nearest.join(" ")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_names_a_ticket_and_what_only_has_a_number() {
        for (step, expected) in [
            ("Fix #7, then acme/api#8 (!9).", "#7 acme/api#8 !9"),
            ("See https://github.com/acme/shop/pull/9/files", "aside https://github.com/acme/shop/pull/9"),
            ("[#7](https://gitlab.com/a/b/c/-/issues/7#note_1)", "https://gitlab.com/a/b/c/-/issues/7"),
            ("Deploy after #7", "aside #7"),
            ("Ship it\n  - Cap it (#7)", "aside #7"),
            ("Redo step #2 of page.html#3 in #12ab, &#38; #007 <!-- #7 -->", ""),
            ("https://github.com@example.com/a/b/issues/1 https://github.com/../user/issues/1", ""),
        ] {
            let text = format!("## Next\n\n- {step}\n\n## Notes\n\n#5\n");
            let checkpoint = Checkpoint::read(text, &crate::formats::free_form());
            let shown = |found: &TicketMention| {
                format!("{}{}", if found.is_aside { "aside " } else { "" }, checkpoint.raw(found.span))
            };
            assert_eq!(checkpoint.ticket_mentions().iter().map(shown).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
