//! One checkpoint as the content of another format's.

use super::Writing;
use super::status::{self, Progress};
use crate::checkpoint::says_none;
use crate::formats::{FieldKind, Format, Role, is_generic_word};
use crate::handoff::content::ContentField;
use crate::handoff::{Body, Project, extract};
use crate::syntax::name_key;
use crate::workspace::{File, slug};

/// Also gives a warning if private notes were left out.
pub fn copy_of(
    project: &Project,
    source: &File,
    format: &Format,
    with_private_notes: bool,
) -> (Writing, Option<String>) {
    let mut checkpoint = source.checkpoint.with_markers_removed();
    let mut left_out = None;
    if !with_private_notes && checkpoint.has_private_notes() {
        checkpoint = checkpoint.without_private_notes();
        left_out = Some("the private Notes were left out".to_owned());
    }
    let mut content = extract(&checkpoint);
    // What the source only had to have, the copy need not.
    content
        .sections
        .retain(|section| !matches!(&section.body, Body::Markdown(text) if says_none(text)) || section.role.is_none());
    if content.sections.iter().all(|section| section.role != Some(Role::Goal)) {
        let goal: Vec<String> = checkpoint.whole_goal().into_iter().map(|entry| entry.text).collect();
        content.add_values(Role::Goal, goal);
    }

    if let Some(name) = checkpoint.format.storage.as_ref().and_then(|storage| storage.repeats_first_step)
        && checkpoint.next_steps().len() < checkpoint.next_steps_with_repeats().len()
    {
        content.sections.retain(|section| section.name != name);
    }
    // A title that `save` made of the goal says nothing more.
    let goal = slug::words(content.goal.as_deref().unwrap_or_default());
    content.title.take_if(|title| {
        slug::words(title)
            .iter()
            .all(|word| goal.contains(word) || is_generic_word(word) && !word.contains(char::is_numeric))
    });

    let given = checkpoint.value_of(FieldKind::Status(&[]));
    let progress = match &given {
        Some(given) if !checkpoint.format.status_is_of_the_document => Progress::of(given),
        _ => Progress::Underway,
    };
    let is_a_word = given.as_ref().is_some_and(|given| given.split([' ', '_', '-']).count() <= 2);
    let status = match &given {
        Some(given)
            if format.is_native
                && Progress::Underway.word_in(format).is_some()
                && !checkpoint.format.status_is_of_the_document =>
        {
            status::spelt_for(format, given).ok()
        }
        _ => None,
    };
    let status = status.or(progress.word_in(format).map(str::to_owned));
    for field in content.fields.iter_mut().filter(|field| name_key(&field.name) == "status") {
        // Words that the format has no place for are kept under another name.
        let is_mapped = is_a_word && (progress != Progress::Underway || name_key(&field.value) == "in progress");
        if status.as_ref().is_some_and(|status| is_mapped || name_key(status) == name_key(&field.value)) {
            field.value.clear();
        } else if status.is_some() {
            (field.name, field.yaml) = ("earlier status".to_owned(), None);
        }
    }
    // The copy's own stamp or name tells its topic.
    let topic = checkpoint.written_stamp().and_then(|(stamp, _)| stamp.topic);
    let is_topic = |field: &ContentField| field.name == "topic" && Some(&field.value) == topic.as_ref();
    content.fields.retain(|field| !field.value.is_empty() && !is_topic(field));

    let can_say_finished = Progress::Finished.word_in(format).is_some() && !format.status_is_of_the_document;
    let writing = Writing {
        content,
        agent: checkpoint.value_of(FieldKind::Agent),
        status,
        inherited: Some(project.inherited_stamping(source)),
        is_closed: source.checkpoint.closing_comment().is_some()
            || (progress == Progress::Finished && !can_say_finished),
        ..Writing::default()
    };
    (writing, left_out)
}
