//! The one rule for every save. What it adds, replaces or ends follows from the role, and never from the wording.

use super::amendment::Amendment;
use super::{adding, ending, nesting, order, replacing};
use crate::checkpoint::{Checkpoint, says_none};
use crate::formats::Role;
use crate::handoff::content::{Body, Part, Parts};
use crate::workspace::Result;

enum Kind {
    /// The goal, and sections without a role: new text takes the place of the old.
    Subject,
    /// How things stand now. It is replaced too, and "None" ends it.
    Standing,
    /// It is added to, and ends only when it is named, or by "None".
    Open,
    /// It is only added to.
    Record,
}

fn kind(role: Option<Role>) -> Kind {
    use Role::*;
    match role {
        None | Some(Goal | Servers) => Kind::Subject,
        Some(State | Tests) => Kind::Standing,
        Some(Next | Blocked | Decisions | Constraints | Debt | Files | Plans) => Kind::Open,
        Some(Done | Notes) => Kind::Record,
    }
}

pub struct Amended {
    pub checkpoint: Checkpoint,
    /// What the checkpoint said, and no longer says.
    pub removed: Vec<String>,
    pub warnings: Vec<String>,
}

/// `numbered` are the steps as `resume` numbers them. `today` dates a state in a file that others have written.
pub fn amend(
    checkpoint: Checkpoint,
    mut parts: Parts,
    amendment: &Amendment,
    numbered: &[String],
    today: &str,
) -> Result<Amended> {
    let format = checkpoint.format.clone();
    let nests_extras = format.storage.as_ref().is_some_and(|storage| storage.nests_extras);
    if nests_extras {
        nesting::split_goal(&mut parts, &format);
    }
    let new_sections = nesting::new_section_names(&checkpoint, &parts);
    let is_counted = order::is_counted(&checkpoint);
    let checkpoint = order::without_repeated_step(checkpoint, !amendment.first.is_empty());
    let (mut removed, mut warnings) = (Vec::new(), Vec::new());

    let mut checkpoint = ending::end_named(checkpoint, &mut parts, amendment, numbered, &mut removed, &mut warnings)?;
    for part in parts.sections.iter().filter(|part| part.spec.is_some()) {
        let (role, (part, has_none)) = (part.role(&format), without_none(part));
        checkpoint = match (kind(role), role) {
            (Kind::Standing, Some(role)) if part.pieces.is_empty() => ending::end_all(checkpoint, role, &mut removed),
            (Kind::Standing, _) if format.is_free_form => replacing::on_top(checkpoint, &part, today, &mut removed),
            (Kind::Open, Some(role)) if has_none || amendment.replaces => {
                let emptied = if has_none {
                    ending::end_all(checkpoint, role, &mut removed)
                } else {
                    ending::make_room(checkpoint, &part, role, &mut removed)
                };
                adding::add(emptied, &part, role, &mut removed)
            }
            (Kind::Open | Kind::Record, Some(role)) => adding::add(checkpoint, &part, role, &mut removed),
            _ => replacing::replace(checkpoint, &part, &mut removed),
        };
    }
    checkpoint = replacing::replace_own_sections(checkpoint, &parts, &mut removed);

    checkpoint = order::with_steps_first(checkpoint, &amendment.first, &mut removed);
    if is_counted {
        checkpoint = order::renumbered(checkpoint);
    }
    checkpoint = order::with_repeated_step(checkpoint);
    if nests_extras {
        checkpoint = nesting::nested(checkpoint, &new_sections);
    }
    Ok(Amended { checkpoint, removed, warnings })
}

/// A part without its bare "None"s, and whether it had one.
fn without_none(part: &Part) -> (Part, bool) {
    let (mut part, mut has_none) = (part.clone(), false);
    let mut says_something = |text: &String| {
        // A mere mark, such as a template's empty item, must not end what is open.
        has_none |= says_none(text) && text.contains(char::is_alphanumeric);
        !says_none(text)
    };
    part.pieces.retain_mut(|(_, body)| match body {
        Body::Markdown(text) => says_something(text),
        Body::Values(values) => {
            values.retain(&mut says_something);
            !values.is_empty()
        }
    });
    (part, has_none)
}
