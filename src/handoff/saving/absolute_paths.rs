//! For a file that is read far from its project.

use crate::checkpoint::{Checkpoint, is_absolute};
use crate::formats::Role;
use crate::handoff::Project;
use crate::handoff::content::Parts;
use crate::syntax::Parser;
use crate::text::Edit;
use crate::workspace::{File, Location, Resolution, Resolver, path_in_text};

/// In the sections given: a leading path becomes absolute, and a plan's id gains its path.
pub fn made_absolute(project: &Project, location: &Location, checkpoint: Checkpoint, parts: &Parts) -> Checkpoint {
    let workspace = project.workspace;
    let Some(file) = workspace.parse(location, checkpoint.text.clone(), &mut Parser::default()) else {
        return checkpoint;
    };
    let file = File { root: project.root.clone(), knows_project: true, ..file };
    let is_given = |role: Option<Role>| {
        role.is_some_and(|role| {
            matches!(role, Role::Files | Role::Plans) && parts.of_role(&checkpoint.format, role).is_some()
        })
    };
    let resolver = Resolver::new(workspace, &file);
    let relative_paths = file
        .checkpoint
        .mentions()
        .paths
        .iter()
        .filter(|mention| mention.leads && is_given(mention.role) && !is_absolute(&mention.path));
    let paths = relative_paths.map(|mention| match resolver.resolve(mention) {
        Resolution::Found(path) if path.ends_with(mention.path.trim_start_matches("./")) => (mention.span, path),
        _ => (mention.span, resolver.expected(&mention.path)),
    });
    let is_whole_plan_ref = |span: &crate::text::Span| {
        is_given(Some(Role::Plans))
            && file.checkpoint.section_at(span.start).is_some_and(|section| {
                section.role == Some(Role::Plans) && section.body.trim(&file.checkpoint.text) == *span
            })
    };
    let plans = workspace
        .named_plans(&file)
        .into_iter()
        .filter(|(span, _)| is_whole_plan_ref(span))
        .map(|(span, plan)| (span, plan.path));
    checkpoint
        .edited(&paths.chain(plans).map(|(span, path)| Edit::replace(span, path_in_text(&path))).collect::<Vec<_>>())
}
