//! From the neutral model to the text of each section of a format.

use super::{Body, Content, ContentField, ContentSection, Parts};
use crate::formats::{FieldKind, Format, Layout, Requirement, Role, StampPlace, Update};
use crate::syntax::{escape, is_html_element, name_key};

/// Sorts `content` into the format's sections: by name, else by role, else under its own heading.
pub fn render(content: &Content, format: &Format) -> Parts {
    let mut parts = Parts::default();
    (parts.title, parts.goal) = (content.title.clone(), content.goal.clone());
    let block = |text: &String| if format.layout == Layout::Tags { escape::without_tags(text) } else { text.clone() };
    for section in &content.sections {
        if let Body::Markdown(markdown) = &section.body
            && (!markdown.is_empty() || section.role.is_none())
        {
            let (spec, alias, name) = destination(section, format, &parts);
            parts.add(spec, &name, (alias, Body::Markdown(block(markdown))), false);
        }
    }
    parts.opening = content.loose.iter().map(block).collect();
    if !has_place_for_title(format, &parts) {
        parts.opening.extend(content.title.as_deref().map(escape::prose));
    }
    for field in &content.fields {
        place_field(field, format, &mut parts);
    }
    for section in &content.sections {
        if let (Body::Values(_), Some(role)) = (&section.body, section.role) {
            let is_steering = matches!(role, Role::Goal | Role::Next);
            parts.add_role(format, role, section.body.clone(), is_steering);
        }
    }
    parts
}

/// A new file of a series needs a goal more than it needs a title.
fn has_place_for_title(format: &Format, parts: &Parts) -> bool {
    format.storage.as_ref().is_some_and(|storage| {
        storage.uses("{title}") && (storage.update != Update::Successor || parts.of_role(format, Role::Goal).is_some())
    })
}

/// The format's section if there is one, which of its names was used, and the name to write.
fn destination(section: &ContentSection, format: &Format, parts: &Parts) -> (Option<usize>, usize, String) {
    // In a format that knows many names for a role, its own first one is the place for it.
    let is_own_name = |(index, _): &(usize, usize)| {
        let spec = format.sections.get(*index);
        !format.is_lenient
            || spec.is_some_and(|spec| {
                spec.requirement != Requirement::Extra
                    || name_key(&spec.name) == name_key(&section.name)
                        && spec.role.and_then(|role| format.section_for(role)).is_some_and(|(first, _)| first == *index)
            })
    };
    let has_same_role = |(index, _): &(usize, usize)| {
        section.role.is_none()
            || format.sections.get(*index).is_some_and(|spec| spec.role.is_none() || spec.role == section.role)
    };
    let by_name = format.section_by_heading(&section.name).filter(is_own_name).filter(has_same_role);
    // Notes would swallow the name of "Gotchas", and in a `.checkpoint` hide them too.
    let role = section.role.filter(|role| *role != Role::Notes || section.name.is_empty());
    // A second section of one role keeps its own name, except where the two are halves of one list.
    let is_free = |index: usize| section.is_continued || role == Some(Role::Next) || !parts.has(index);
    let by_role = role.and_then(|role| format.section_for(role)).filter(|(index, _)| is_free(*index));
    if let Some((index, alias)) = by_name.or(by_role.map(|(index, _)| (index, 0)))
        && let Some(spec) = format.sections.get(index)
        && (spec.requirement != Requirement::Extra || spec.role.is_some())
    {
        return (Some(index), alias, spec.name.clone());
    }
    if format.layout != Layout::Tags || section.is_tag {
        return (None, 0, section.name.clone());
    }
    let tag = name_key(&section.name).replace(' ', "-");
    let is_usable = tag.starts_with(char::is_alphabetic) && !is_html_element(&tag);
    (None, 0, if is_usable { tag } else { format!("section-{tag}") })
}

/// The program supplies times, links and git facts. Any other field is kept, in the notes if it has no place.
fn place_field(field: &ContentField, format: &Format, parts: &mut Parts) {
    let key = name_key(&field.name);
    let kind = format.fields.iter().find(|spec| spec.keys().any(|known| known == key)).map(|spec| spec.kind);
    let is_supplied = matches!(
        kind,
        Some(
            FieldKind::Updated
                | FieldKind::Created
                | FieldKind::Time
                | FieldKind::Previous
                | FieldKind::SessionId
                | FieldKind::Branch
                | FieldKind::Commit
        )
    ) || key == "merged" && field.value.ends_with(".md")
        || (!format.labelled_fields
            && ["saved", "branch", "commit", "uncommitted", "fingerprints", "checkpoint", "slug"]
                .contains(&key.as_str()));
    if is_supplied || (field.value.is_empty() && !format.labelled_fields) {
        return;
    }
    let has_slot = ["agent", "status"].contains(&key.as_str())
        && format.storage.as_ref().is_some_and(|storage| storage.uses(&format!("{{{key}}}")));
    if format.stamp_place() == StampPlace::FrontMatter || has_slot || (kind.is_some() && !format.labelled_fields) {
        parts.fields.push(field.clone());
    } else {
        parts.add_role(
            format,
            Role::Notes,
            Body::Markdown(escape::item("-", &format!("{}: {}", field.name, field.value))),
            false,
        );
    }
}
