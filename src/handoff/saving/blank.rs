//! A checkpoint's blank form. A new file is an update of it.

use std::sync::Arc;

use crate::checkpoint::Checkpoint;
use crate::formats::{Format, Role, SectionSpec, fill_in, placeholder};
use crate::text::Edit;

/// Every expected section, saying "None" unless it must be written. `values` are for the declaration's slots.
pub fn blank(format: &Arc<Format>, values: &[(&str, &str)], is_draft: bool) -> Checkpoint {
    let storage = format.storage.clone().unwrap_or_default();
    let body = |spec: &SectionSpec| match spec.role {
        Some(role) if role == Role::Goal || (is_draft && spec.needs_text) => placeholder(role.purpose()),
        Some(Role::Servers) => String::new(),
        _ => "None".to_owned(),
    };
    if let Some((template, slots)) = &format.template {
        let title = values.iter().find(|(name, _)| *name == "title").map_or("", |(_, title)| title);
        return from_template(
            Checkpoint::read(template.as_str(), format),
            slots,
            title,
            if is_draft { None } else { Some(&body) },
        );
    }
    let is_wanted =
        |spec: &&SectionSpec| spec.absence().is_some() || storage.more_sections.contains(&spec.name.as_str());
    let mut wanted: Vec<&SectionSpec> = format.sections.iter().filter(is_wanted).collect();
    if format.is_free_form {
        wanted.sort_by_key(|spec| spec.role != Some(Role::Goal));
    }
    let sections = wanted.into_iter().map(|spec| format.section_text(&spec.name, 2, &body(spec)));
    let blocks: Vec<String> = [fill_in(storage.title, values), storage.opening.to_owned()]
        .into_iter()
        .chain(sections)
        .filter(|block| !block.is_empty())
        .collect();
    Checkpoint::read(blocks.join("\n\n") + "\n", format)
}

/// A team's template with its title filled in, and with `body` in place of each section's slots.
fn from_template(
    template: Checkpoint,
    slots: &[String],
    title: &str,
    body: Option<&dyn Fn(&SectionSpec) -> String>,
) -> Checkpoint {
    let mut edits = Vec::new();
    if let Some(span) = template.title() {
        edits.push(Edit::replace(
            span,
            slots.iter().fold(template.raw(span).to_owned(), |text, slot| text.replace(slot, title)),
        ));
    }
    for section in &template.sections {
        let written = template.raw(template.written_body(section));
        if let (Some(spec), Some(body)) = (template.spec(section), body)
            && (slots.iter().any(|slot| written.contains(slot)) || (written.is_empty() && section.role.is_some()))
        {
            edits.push(template.replace_body(section, &body(spec)));
        }
    }
    template.edited(&edits)
}
