//! From the old `.checkpoint` schema to the current one. Every line that the author wrote survives.

use std::collections::HashMap;
use std::sync::Arc;

use crate::checkpoint::{Checkpoint, Schema, Section, Style};
use crate::formats::{FieldKind, Format, Role, old_session, placeholder};
use crate::syntax::date::{DateTime, parse_timestamp, rfc3339};
use crate::syntax::{Field, Item, LineKind, escape, name_key};
use crate::text::{Edit, Span, apply_edits, is_blank, whole_lines, with_line_ending};

/// What the text cannot tell.
pub struct Facts {
    pub file_time: DateTime,
    pub session_id: String,
    /// The ids of the unfinished plans that the text names.
    pub active_plans: Vec<String>,
}

#[derive(Default)]
struct NewSections {
    updated: Option<String>,
    session_id: Option<String>,
    focus: Option<String>,
    threads: String,
    notes: String,
}

/// The one edit that migrates an old file, or moves an unknown one into Notes.
pub fn migrate(checkpoint: &Checkpoint, facts: &Facts) -> Option<Edit> {
    let parts = match checkpoint.schema {
        Schema::Current | Schema::Blank => return None,
        Schema::Unknown => NewSections { notes: checkpoint.text.clone(), ..NewSections::default() },
        Schema::Old => {
            take_apart(&Checkpoint::read(with_line_ending(&checkpoint.text, "\n"), &Arc::new(old_session())))
        }
    };
    Some(Edit::replace(Span::all(&checkpoint.text), assemble(&checkpoint.format, parts, facts)))
}

fn assemble(format: &Format, parts: NewSections, facts: &Facts) -> String {
    let values = [
        parts.updated.unwrap_or_else(|| rfc3339(facts.file_time)),
        parts.session_id.unwrap_or_else(|| facts.session_id.clone()),
    ];
    let fields: Vec<String> =
        format.fields.iter().zip(values).map(|(spec, value)| format.field_line(&spec.name, &value)).collect();
    let plans: Vec<String> = facts.active_plans.iter().map(|id| format!("- `{id}`")).collect();
    let bodies = [
        (Role::Goal, parts.focus.unwrap_or_else(|| placeholder(Role::Goal.purpose()))),
        (Role::Plans, plans.join("\n")),
        (Role::Next, parts.threads),
        (Role::Notes, parts.notes),
    ];
    let sections = bodies
        .iter()
        .filter_map(|(role, body)| Some(format.section_text(&format.section_for(*role)?.1.name, 2, &as_body(body))));
    [format.title.to_owned(), fields.join("\n")].into_iter().chain(sections).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// Without blank lines around it, and unable to end the section that it is put in.
pub fn as_body(markdown: &str) -> String {
    let content = Span::all(markdown).trim(markdown);
    escape::nested(whole_lines(markdown, content).of(markdown).trim_end_matches(['\n', '\r']))
}

/// Takes from an old file what has a place in the new one. What is not taken becomes its notes.
struct Taker<'a> {
    old: &'a Checkpoint,
    taken: Vec<Span>,
}

fn take_apart(old: &Checkpoint) -> NewSections {
    let mut taker = Taker { old, taken: Vec::new() };
    if let Some(title) = old
        .document
        .headings
        .first()
        .filter(|heading| name_key(old.raw(heading.title)) == "checkpoint" && old.raw(heading.title).is_ascii())
    {
        taker.take(title.span);
    }
    let in_header = |field: &&Field| old.section_at(field.name.start).is_none();
    let updated = old
        .field_of(FieldKind::Updated)
        .filter(in_header)
        .filter(|field| parse_timestamp(&field.value).is_ok())
        .map(|field| taker.take_value(field));
    let session_id = old.field_of(FieldKind::SessionId).filter(in_header).map(|field| taker.take_value(field));
    let activity = old.field_of(FieldKind::Text).filter(in_header).map(|field| taker.take_activity(field));
    let focus = activity.or_else(|| taker.take_activity_section()).or_else(|| taker.take_context_paragraph());
    let threads = taker.take_threads();
    NewSections { updated, session_id, focus, threads, notes: taker.rest() }
}

impl Taker<'_> {
    fn take(&mut self, span: Span) -> String {
        self.taken.push(whole_lines(&self.old.text, span));
        self.old.raw(span).to_owned()
    }

    fn take_value(&mut self, field: &Field) -> String {
        let line = whole_lines(&self.old.text, field.span).trim(&self.old.text);
        self.take(line.from(field.span.start))
    }

    /// The value, with the lines that wrap it or are nested under it.
    fn take_activity(&mut self, field: &Field) -> String {
        let Checkpoint { text, document, .. } = self.old;
        let first = escape::prose(&self.take_value(field));
        let Some(line) = document.line_at(field.span.start) else { return first };
        let below = document.lines_in(Span::all(text).from(line.span.end + 1));
        let is_field =
            |other: &crate::syntax::Line| self.old.fields.iter().any(|field| other.span.contains(field.name.start));
        let belongs = |other: &&crate::syntax::Line| match document.item_of(line) {
            Some(item) => other.span.end <= item.span.end && !is_field(other),
            None => other.kind == LineKind::Text && !is_field(other),
        };
        let Some(last) = below.iter().take_while(belongs).last() else { return first };
        let dedented = dedent(&self.take(Span::new(line.span.end + 1, last.span.end)));
        let mut lines = vec![first];
        for (text, written) in dedented.split('\n').zip(below) {
            // Without its indentation, text that begins with `#` could become a heading.
            if written.kind == LineKind::Text && text.trim_start().starts_with('#') {
                lines.push(escape::prose(text));
            } else {
                lines.push(text.to_owned());
            }
        }
        lines.join("\n")
    }

    fn take_body(&mut self, section: &Section) -> Option<String> {
        let body = self.old.written_body(section);
        (!body.is_empty()).then(|| self.take(body))
    }

    fn take_activity_section(&mut self) -> Option<String> {
        let old = self.old;
        old.sections_of(Role::Goal)
            .into_iter()
            .find(|section| old.has_text(section))
            .and_then(|section| self.take_body(section))
    }

    fn take_context_paragraph(&mut self) -> Option<String> {
        let old = self.old;
        let lines = old.document.lines_in(old.sections_of(Role::State).first()?.body);
        let is_paragraph = |line: &crate::syntax::Line| line.kind == LineKind::Text && line.item.is_none();
        let paragraph = lines
            .chunk_by(|above, line| is_paragraph(above) && is_paragraph(line))
            .find(|lines| lines.first().is_some_and(is_paragraph))?;
        Some(self.take(paragraph.first()?.span.until(paragraph.last()?.span.end)))
    }

    /// The unticked items of Progress, then everything under Next steps.
    fn take_threads(&mut self) -> String {
        let old = self.old;
        let mut threads = Threads::default();
        for section in old.sections_of(Role::Done) {
            let mut covered = 0;
            for item in old.document.items_in(section.body).iter().filter(|item| item.checked == Some(false)) {
                if item.span.start >= covered {
                    covered = item.span.end;
                    self.take_step(item, self.group_of(item, section), &mut threads);
                }
            }
        }
        for section in old.sections_of(Role::Next) {
            let mut rest = old.written_body(section);
            for item in old.top_items(section).filter(|item| {
                old.document.lines.get(item.lines.start).is_some_and(|line| line.kind == LineKind::Item && !line.quoted)
            }) {
                self.take_text(rest.until(item.span.start), &mut threads);
                self.take_step(item, None, &mut threads);
                rest = rest.from(item.span.end + 1);
            }
            self.take_text(rest, &mut threads);
        }
        threads.text
    }

    fn take_text(&mut self, span: Span, threads: &mut Threads) {
        let content = span.trim(&self.old.text);
        if !content.is_empty() {
            let text = self.take(whole_lines(&self.old.text, content).until(content.end));
            threads.text += &format!("\n{}\n\n", as_body(&text));
        }
    }

    /// The title of the heading within `section` that `item` stands under.
    fn group_of(&self, item: &Item, section: &Section) -> Option<Span> {
        let headings = &self.old.document.headings;
        let above =
            headings.get(headings.partition_point(|heading| heading.span.start < item.span.start).checked_sub(1)?)?;
        section.body.contains(above.span.start).then_some(above.title)
    }

    fn take_step(&mut self, item: &Item, group: Option<Span>, threads: &mut Threads) {
        let old = self.old;
        threads.text += &(dedent(&self.take(item.span)) + "\n");
        // The heading stays behind, so it is repeated where only it tells two steps apart.
        if let Some(group) = group
            && *threads.first_groups.entry(name_key(old.raw(item.content))).or_insert(group) != group
        {
            threads.text += &format!("  ({})\n", old.raw(group));
        }
    }

    /// What was not taken, under its old labels. The bare label of a section that moved whole goes too.
    fn rest(mut self) -> String {
        let old = self.old;
        self.taken.sort();
        let is_taken = |line: &crate::syntax::Line| {
            self.taken
                .get(self.taken.partition_point(|span| span.end <= line.span.start))
                .is_some_and(|span| span.contains(line.span.start))
        };
        let moved_whole = |section: &&Section| {
            let lines = old.document.lines_in(section.body);
            let is_bare_label = section.style != Style::Continued
                && old.spec(section).is_some_and(|spec| spec.name.eq_ignore_ascii_case(old.raw(section.name)));
            is_bare_label
                && lines.iter().any(is_taken)
                && lines.iter().all(|line| is_taken(line) || line.span.trim(&old.text).is_empty())
        };
        let emptied: Vec<Span> =
            old.sections.iter().filter(moved_whole).map(|section| Span::new(section.head.start, section.end)).collect();
        self.taken.extend(emptied);
        self.taken.sort();
        let mut merged: Vec<Span> = Vec::new();
        for span in self.taken {
            match merged.last_mut() {
                Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
                _ => merged.push(span),
            }
        }
        // A gap between two blank lines would leave both.
        let with_blank = |span: Span| {
            if Span::new(0, span.start).of(&old.text).ends_with("\n\n")
                && old.text.as_bytes().get(span.end) == Some(&b'\n')
            {
                span.until(span.end + 1)
            } else {
                span
            }
        };
        apply_edits(&old.text, &merged.into_iter().map(with_blank).map(Edit::delete).collect::<Vec<_>>())
    }
}

#[derive(Default)]
struct Threads {
    text: String,
    /// For each step's words, the heading that they first stood under.
    first_groups: HashMap<String, Span>,
}

/// Removes the first line's indentation from every line.
fn dedent(text: &str) -> String {
    let indent = text.strip_suffix(text.trim_start_matches(|c| is_blank(c) && c != '\n')).unwrap_or_default();
    text.split('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect::<Vec<_>>().join("\n")
}

/// Edits that move an old-schema part of a current file to where the migration would have put it.
pub fn relocate(checkpoint: &Checkpoint, part: Span, old_role: Option<Role>) -> Option<Vec<Edit>> {
    let written = with_line_ending(checkpoint.raw(part), "\n");
    let (threads, notes) = if matches!(old_role, Some(Role::Next | Role::Done)) {
        let old = Checkpoint::read(written, &Arc::new(old_session()));
        let mut taker = Taker { old: &old, taken: Vec::new() };
        (taker.take_threads(), taker.rest())
    } else {
        (String::new(), written)
    };
    let mut result = checkpoint.edited(&[Edit::delete(part)]);
    for (role, text) in
        [(Role::Next, threads), (Role::Notes, notes)].into_iter().filter(|(_, text)| !text.trim().is_empty())
    {
        let (index, spec) = result.format.section_for(role)?;
        let edit = match result.sections_of(role).first() {
            Some(section) => result.append_to(section, &as_body(&text)),
            None => result.insert_section(Some(index), &spec.name, &as_body(&text)),
        };
        result = result.edited(&[edit]);
    }
    Some(vec![Edit::between(&checkpoint.text, &result.text)])
}
