//! A team's own format, read from its template.

use std::collections::{BTreeMap, HashSet};

use super::native::with_extras;
use super::vocabulary::common_fields;
use super::{FieldKind, FieldSpec, Format, Layout, Level, Requirement, Role, SectionSpec, Storage, Update};
use crate::syntax::{Document, Parser, heading_keys, is_html_element, link_definition, name_key};
use crate::text::Span;

/// The template is the schema: its keys and sections are expected, and its slots must not survive. `place` is
/// the folder in which it is saved and the pattern of a name, with one `*` or none.
pub fn from_template(
    id: &str,
    text: &str,
    place: Option<(Vec<String>, String)>,
    roles: &BTreeMap<String, Role>,
) -> Result<Format, String> {
    // Any name turns the scan on; tags that are closed are found whatever they are called.
    let document = Document::parse(text, &[""], &mut Parser::default());
    let slots = slots(text, &document);
    let (layout, names) = section_names(text, &document);
    let mut sections: Vec<SectionSpec> = Vec::new();
    for name in names.into_iter().filter(|name| !slots.iter().any(|slot| name.contains(slot.as_str()))) {
        let keys = heading_keys(name);
        let given = roles.iter().find(|(named, _)| keys.contains(&name_key(named))).map(|(_, role)| *role);
        let common = super::free_form();
        let role = given.or_else(|| common.sections.get(common.section_by_heading(name)?.0)?.role);
        if !keys.iter().all(String::is_empty)
            && sections.iter().all(|spec| heading_keys(&spec.name).first() != keys.first())
        {
            sections.push(SectionSpec::new(name, role, Requirement::Expected(Level::Error)));
        }
    }
    if sections.is_empty() {
        return Err("it has no sections; add headings below its title, or tags".to_owned());
    }
    if let Some(name) =
        roles.keys().find(|name| sections.iter().all(|spec| !heading_keys(&spec.name).contains(&name_key(name))))
    {
        return Err(format!("it has no section \"{name}\", which `roles` names"));
    }
    let fields = document.front_matter.iter().flat_map(|front_matter| &front_matter.fields).map(|field| {
        let common = common_fields().into_iter().find(|spec| spec.keys().any(|key| key == field.key));
        let kind = if field.key == "time" { FieldKind::Time } else { common.map_or(FieldKind::Text, |spec| spec.kind) };
        FieldSpec::new(field.name.of(text), kind, Level::Error)
    });
    let fields: Vec<FieldSpec> = fields.collect();
    let storage = place.map(|(folder, name)| storage(folder, &name, &fields));
    Ok(Format {
        id: id.to_owned(),
        layout,
        storage,
        fields,
        sections: with_extras(layout, with_core_sections(layout, sections)),
        template: Some((text.to_owned(), slots)),
        ..Format::default()
    })
}

fn storage(folder: Vec<String>, name: &str, fields: &[FieldSpec]) -> Storage {
    let slot = |spec: &FieldSpec| match spec.kind {
        FieldKind::Status(_) => Some("{status}"),
        FieldKind::Agent => Some("{agent}"),
        FieldKind::Branch => Some("{branch}"),
        _ if ["title", "topic"].contains(&name_key(&spec.name).as_str()) => Some("{title}"),
        _ => None,
    };
    Storage {
        folder,
        name: name.replace('*', "{date}-{topic}"),
        update: if name.contains('*') { Update::SameName } else { Update::Current },
        fields: fields.iter().filter_map(|spec| Some((spec.name.clone(), slot(spec)?))).collect(),
        statuses: ["in progress", "blocked", "complete"],
        ..Storage::default()
    }
}

/// So that a goal and steps have a place, even where the template has none for them.
fn with_core_sections(layout: Layout, mut sections: Vec<SectionSpec>) -> Vec<SectionSpec> {
    for (role, heading, tag) in [(Role::Goal, "Goal", "goal"), (Role::Next, "Next steps", "next-steps")] {
        if sections.iter().all(|spec| spec.role != Some(role)) {
            sections.push(SectionSpec::new(
                if layout == Layout::Tags { tag } else { heading },
                role,
                Requirement::Extra,
            ));
        }
    }
    sections
}

fn section_names<'a>(text: &'a str, document: &Document) -> (Layout, Vec<&'a str>) {
    if !document.tags.is_empty() {
        return (Layout::Tags, document.tags.iter().map(|tag| tag.name.of(text)).collect());
    }
    let headings = || document.headings.iter().filter(|heading| !heading.contained);
    let has_title = headings().next().is_some_and(|first| {
        (first.level == 1 || headings().count() > 2) && headings().skip(1).all(|other| other.level > first.level)
    });
    (Layout::Headings, headings().skip(usize::from(has_title)).map(|heading| heading.title.of(text)).collect())
}

fn slots(text: &str, document: &Document) -> Vec<String> {
    const MAX_SLOT_BYTES: usize = 300;
    let mut slots = Vec::new();
    let defined: HashSet<String> = document
        .lines
        .iter()
        .filter_map(|line| link_definition(line.content.of(text)))
        .map(str::to_lowercase)
        .collect();
    let mut scanned = 0;
    for (start, opener) in text.match_indices(['[', '{', '<']) {
        let rest = Span::new(start, text.floor_char_boundary(start + MAX_SLOT_BYTES)).of(text);
        let closer = match opener {
            "[" => "]",
            "<" => ">",
            _ if rest.starts_with("{{") => "}}",
            _ => "}",
        };
        if start < scanned || !document.is_prose(start) {
            continue;
        }
        let Some((head, after)) = rest.split_once(closer) else {
            continue;
        };
        let inner = head.trim_start_matches(['[', '{', '<']).trim();
        let is_markup = after.starts_with(['(', '['])
            || ["[[", "[!", "[^"].iter().any(|opening| head.starts_with(opening))
            || (opener == "[" && defined.contains(&inner.to_lowercase()))
            || (opener == "<" && inner.contains('@'))
            || inner.contains("://")
            || (opener == "<" && inner.trim_matches(['/', ' ']).split(' ').next().is_some_and(is_html_element));
        let is_list = opener == "[" && inner.contains(',') && document.line_at(start).is_none();
        scanned = start + head.len();
        if inner.chars().nth(1).is_some()
            && inner.contains(char::is_alphabetic)
            && !head.contains(['\n', '\r'])
            && !is_markup
            && !is_list
        {
            slots.push(format!("{head}{closer}"));
        }
    }
    slots.sort();
    slots.dedup();
    slots
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_is_no_slot_and_a_title_no_section() {
        let text = "## Shift\n\n### Tasks (done)\n\n> [!NOTE]\n> Ask <ops@example.com>, see [runbook] and name [who].\n\n\
            ### Tasks (open)\n\n[runbook]: https://example.com\n";
        let format = from_template("shift", text, None, &BTreeMap::new()).unwrap();
        assert_eq!(
            format.sections.iter().filter(|spec| spec.absence().is_some()).map(|spec| &spec.name).collect::<Vec<_>>(),
            ["Tasks (done)", "Tasks (open)"]
        );
        assert_eq!(format.template.unwrap().1, ["[who]"]);
    }
}
