//! What the format expects: the template, sections, fields and their values.

use super::{Completion, CompletionKind, Cursor, has_words, starts_with};
use crate::checkpoint::{Schema, silencing};
use crate::formats::{FieldKind, Filler, Layout, Requirement};
use crate::lexicon::Concept;
use crate::rules::RULES;
use crate::syntax::date::rfc3339;
use crate::syntax::{label, name_key};
use crate::text::{Span, is_blank};

/// The whole template, in a file that holds nothing but the word being typed.
pub fn template(cursor: &Cursor) -> Vec<Completion> {
    let (file, typed) = (cursor.file, cursor.typed(cursor.line).trim());
    let is_begun = file.checkpoint.text.trim() == typed
        && (typed == "#" || starts_with("template", typed) || starts_with("checkpoint", typed));
    if file.checkpoint.schema != Schema::Blank && !is_begun {
        return Vec::new();
    }
    let text = file.format().template_text(&Filler::new(cursor.now, file.name.time, &file.name.slug));
    vec![
        Completion::new(CompletionKind::Section, cursor.line, text)
            .labelled("Checkpoint template")
            .detailed(&file.format().id),
    ]
}

fn in_front_matter(cursor: &Cursor) -> bool {
    cursor
        .file
        .checkpoint
        .document
        .front_matter
        .as_ref()
        .is_some_and(|front_matter| front_matter.inner.touches(cursor.offset) && cursor.offset < front_matter.span.end)
}

pub fn sections(cursor: &Cursor) -> Vec<Completion> {
    let checkpoint = &cursor.file.checkpoint;
    let (format, typed) = (&checkpoint.format, cursor.typed(cursor.line));
    let begun = typed.trim_start_matches(['#', '<']).trim_start_matches(is_blank);
    let in_closed_tag = checkpoint
        .section_at(cursor.offset)
        .is_some_and(|section| section.body.touches(cursor.offset) && section.end > section.body.end);
    let is_marked = begun.len() < typed.len() && !typed.starts_with(is_blank);
    if in_front_matter(cursor)
        || in_closed_tag
        || !(is_marked || typed.is_empty())
        || !matches!(cursor.after.trim(), "" | ">")
    {
        return Vec::new();
    }
    // Editors close `<` by themselves.
    let replaces = cursor.line.until(cursor.offset + usize::from(cursor.after.starts_with('>')));
    let is_written = |index: usize| {
        checkpoint.sections.iter().any(|section| section.spec == Some(index) && !section.head.touches(cursor.offset))
    };
    let missing = format.sections.iter().enumerate().filter(|(index, spec)| {
        (spec.requirement != Requirement::Extra || format.is_free_form)
            && !is_written(*index)
            && has_words(&spec.name, begun)
    });
    let item = |(_, spec): (usize, &crate::formats::SectionSpec)| {
        let level = typed.len() - typed.trim_start_matches('#').len();
        let (label, text) = match (format.layout, checkpoint.section_text(&spec.name, "")) {
            (Layout::Tags, text) if level == 0 && text.starts_with('<') => {
                (format!("<{}>", spec.name), text.replace(">\n<", ">\n\n<"))
            }
            _ => (
                spec.name.clone(),
                format!(
                    "{} {}",
                    "#".repeat(if level > 1 { level } else { checkpoint.section_level().unwrap_or(2) }),
                    spec.name
                ),
            ),
        };
        Completion {
            cursor: text.find("\n\n").map(|gap| gap + 1),
            ..Completion::new(CompletionKind::Section, replaces, text).labelled(label).detailed(spec.purpose())
        }
    };
    missing.map(item).collect()
}

pub fn fields(cursor: &Cursor) -> Vec<Completion> {
    let checkpoint = &cursor.file.checkpoint;
    let format = &checkpoint.format;
    let in_header = if format.labelled_fields {
        checkpoint.section_at(cursor.offset).is_none() && cursor.line.start > checkpoint.first_line().start
    } else {
        in_front_matter(cursor)
    };
    let begun = cursor.typed(cursor.line).trim_start_matches(['-', '*', ' ']);
    let missing = format.fields.iter().filter(|spec| {
        in_header
            && cursor.after.trim_matches([' ', '*']).is_empty()
            && checkpoint.field(spec).is_none()
            && starts_with(&spec.name, begun)
    });
    let item = |spec: &crate::formats::FieldSpec| {
        let value = values(cursor, spec.kind).into_iter().next();
        let text = value.map_or_else(
            || format.field_line(&spec.name, "").replace("\"\"", ""),
            |value| format.field_line(&spec.name, &value),
        );
        Completion::new(CompletionKind::Field, cursor.line.until(cursor.offset + cursor.after.len()), text)
            .labelled(&spec.name)
    };
    missing.map(item).collect()
}

fn values(cursor: &Cursor, kind: FieldKind) -> Vec<String> {
    let file = cursor.file;
    match kind {
        FieldKind::Status(values) => values.iter().map(|value| (*value).to_owned()).collect(),
        FieldKind::Slug => file.name.time.map(|_| file.name.slug.clone()).into_iter().collect(),
        FieldKind::Previous => {
            let history = cursor.workspace.history_of(file);
            let earlier =
                history.iter().flat_map(|history| history.members.iter().rev().map(|member| member.name.clone()));
            earlier.filter(|name| name != file.location.file_name()).take(10).collect()
        }
        kind => file.format().time_value(kind, cursor.now).into_iter().collect(),
    }
}

/// `None` unless the cursor is in the value of a field that has values to offer.
pub fn field_values(cursor: &Cursor) -> Option<Vec<Completion>> {
    let checkpoint = &cursor.file.checkpoint;
    let found = label(&checkpoint.text, cursor.content)
        .filter(|label| checkpoint.fields.iter().any(|field| field.name == label.name) || in_front_matter(cursor))?;
    let key = name_key(checkpoint.raw(found.name));
    let spec = checkpoint.format.fields.iter().find(|spec| spec.keys().any(|known| known == key))?;
    let typed = if found.value.is_empty() { Span::at(cursor.offset) } else { found.value.until(cursor.offset) };
    let typed = typed.from(typed.start + usize::from(cursor.typed(typed).starts_with(['"', '\''])));
    let gap = if cursor.typed(cursor.line.until(typed.start)).ends_with(|c| is_blank(c) || c == '"' || c == '\'') {
        ""
    } else {
        " "
    };
    let is_time = checkpoint.format.time_value(spec.kind, cursor.now).is_some();
    let wanted = values(cursor, spec.kind)
        .into_iter()
        .filter(|value| is_time || starts_with(&name_key(value), &name_key(cursor.typed(typed))));
    Some(
        wanted
            .map(|value| {
                Completion::new(CompletionKind::Value, typed, format!("{gap}{value}"))
                    .labelled(value)
                    .detailed(if is_time { "now" } else { "" })
            })
            .collect(),
    )
}

/// In running text, for "today", "now" or the beginning of today's date.
pub fn dates(cursor: &Cursor) -> Vec<Completion> {
    let typed = cursor.typed(cursor.word);
    let today = Concept::Today.words().map(|word| (word, cursor.now.format("%Y-%m-%d").to_string()));
    let offers = today.chain(Concept::Now.words().map(|word| (word, rfc3339(cursor.now))));
    let wanted = offers.filter(|(word, value)| {
        typed.len() > 2 && cursor.opener.is_none() && (starts_with(word, typed) || value.starts_with(typed))
    });
    wanted.map(|(word, value)| Completion::new(CompletionKind::Value, cursor.word, value).detailed(word)).collect()
}

/// `None` unless the cursor is in a silencing comment.
pub fn rule_ids(cursor: &Cursor) -> Option<Vec<Completion>> {
    cursor.typed(cursor.line).rsplit_once(silencing::PREFIX).filter(|(_, words)| {
        words.trim_start().starts_with("ignore") && words.trim_start().contains(' ') && !words.contains("-->")
    })?;
    let rules = RULES.iter().filter(|rule| rule.can_be_silenced() && rule.id.contains(cursor.typed(cursor.word)));
    Some(
        rules
            .map(|rule| Completion::new(CompletionKind::Value, cursor.word, rule.id).detailed(rule.summary()))
            .collect(),
    )
}
