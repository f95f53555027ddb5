//! For a format whose other readers load only its own sections: all further ones stand below the goal, a level down.

use crate::checkpoint::{Checkpoint, Section, Style};
use crate::formats::{Format, Requirement, Role};
use crate::handoff::content::{Body, Parts, name_identity};
use crate::syntax::{Document, escape};
use crate::text::{Edit, Span, with_line_ending};
use std::collections::HashSet;

/// A heading in the goal's text would be read back as a section, so it is saved as one.
pub fn split_goal(parts: &mut Parts, format: &Format) {
    let goal = format.section_for(Role::Goal).map(|(index, _)| index);
    let mut sections = Vec::new();
    for (_, body) in parts.sections.iter_mut().filter(|part| part.spec == goal).flat_map(|part| &mut part.pieces) {
        let Body::Markdown(text) = body else { continue };
        let document = Document::plain(text);
        let headings: Vec<_> =
            document.headings.iter().filter(|heading| heading.level == 3 && !heading.contained).collect();
        let Some(first) = headings.first().filter(|first| first.span.start > 0) else { continue };
        let ends = headings.iter().skip(1).map(|next| next.span.start).chain([text.len()]);
        for (heading, end) in headings.iter().zip(ends) {
            let body = Span::new(heading.span.end, end).of(text).trim_matches('\n');
            sections.push((heading.title.of(text).to_owned(), body.to_owned()));
        }
        *text = Span::new(0, first.span.start).of(text).trim_end().to_owned();
    }
    for (name, body) in sections {
        let (spec, alias) = format.section_by_heading(&name).unzip();
        parts.add(spec, &name, (alias.unwrap_or(0), Body::Markdown(body)), false);
    }
}

/// The sections of the caller's own that `checkpoint` does not have yet. Those that it has stay where their author
/// put them.
pub fn new_section_names(checkpoint: &Checkpoint, parts: &Parts) -> HashSet<String> {
    let mut names: HashSet<String> =
        parts.sections.iter().filter(|part| part.spec.is_none()).map(|part| name_identity(&part.name)).collect();
    checkpoint.sections.iter().for_each(|section| _ = names.remove(&name_identity(checkpoint.raw(section.name))));
    names
}

pub fn nested(checkpoint: Checkpoint, new_names: &HashSet<String>) -> Checkpoint {
    let sections = &checkpoint.sections;
    let Some(goal_index) = sections.iter().position(|section| section.role == Some(Role::Goal)) else {
        return checkpoint;
    };
    let Some((goal, Style::Heading(level))) = sections.get(goal_index).map(|goal| (goal, goal.style)) else {
        return checkpoint;
    };
    let is_on_top = |section: &&Section| matches!(section.style, Style::Heading(other) if other <= level);
    let tops: Vec<&Section> = sections.iter().filter(is_on_top).collect();
    let ends = tops.iter().skip(1).map(|next| next.head.start).chain([checkpoint.text.len()]);
    let (mut edits, mut moved, mut end_of_goal) = (Vec::new(), Vec::new(), goal.end);
    for (section, end) in tops.iter().zip(ends) {
        let is_further = match checkpoint.spec(section) {
            Some(spec) => spec.requirement == Requirement::Extra,
            None => new_names.contains(&name_identity(checkpoint.raw(section.name))),
        };
        let span = Span::new(section.head.start, end);
        if section.head == goal.head {
            end_of_goal = end;
        } else if is_further {
            moved.push(escape::demoted(&with_line_ending(checkpoint.raw(span).trim_end(), "\n"), 1));
            edits.push(Edit::delete(span));
        }
    }
    if moved.is_empty() {
        return checkpoint;
    }
    let cut: usize = edits.iter().filter(|edit| edit.span.end <= end_of_goal).map(|edit| edit.span.len()).sum();
    let rest = checkpoint.edited(&edits);
    rest.edited(&[rest.insert_block(end_of_goal - cut, &moved.join("\n\n"))])
}
