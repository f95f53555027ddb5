//! Spells the paths that a save is given as the checkpoint's reader needs them.

use std::path::Path;

use crate::checkpoint::code_span;
use crate::checkpoint::is_absolute;
use crate::formats::{Format, Role};
use crate::handoff::Project;
use crate::handoff::content::{Body, Parts};
use crate::syntax::Parser;
use crate::text::{Edit, Span, apply_edits, is_blank};
use crate::workspace::{File, Location, Resolution, Resolver, absolute, path_in_text, relative};

/// Before they are compared with those that the file has.
pub fn locate_paths(project: &Project, location: &Location, format: &Format, parts: &mut Parts) {
    let as_absolute = format.needs_absolute_paths;
    for part in &mut parts.sections {
        let Some(role @ (Role::Files | Role::Plans)) = part.role(format) else { continue };
        for (_, body) in &mut part.pieces {
            match body {
                Body::Values(values) => {
                    for value in values {
                        *value = with_located_path(project, value, as_absolute, role == Role::Files || !as_absolute);
                        if as_absolute {
                            let lead = if role == Role::Files { "- " } else { "" };
                            let spelt = made_absolute(project, location, &part.name, &format!("{lead}{value}"));
                            spelt.strip_prefix(lead).unwrap_or(&spelt).clone_into(value);
                        }
                    }
                }
                Body::Markdown(text) if as_absolute => *text = made_absolute(project, location, &part.name, text),
                Body::Markdown(_) => {}
            }
        }
    }
}

/// For a file that is read far from its project: a leading path becomes absolute, and a lone plan's id its path.
fn made_absolute(project: &Project, location: &Location, tag: &str, markdown: &str) -> String {
    let (workspace, opening) = (project.workspace, format!("<{tag}>\n"));
    let Some(file) = workspace.parse(location, format!("{opening}{markdown}\n</{tag}>\n"), &mut Parser::default())
    else {
        return markdown.to_owned();
    };
    let file = File { root: project.root.clone(), knows_project: true, ..file };
    let resolver = Resolver::new(workspace, &file);
    let mut paths = Vec::new();
    for mention in
        file.checkpoint.mentions().paths.iter().filter(|mention| mention.leads && !is_absolute(&mention.path))
    {
        paths.push(match resolver.resolve(mention) {
            Resolution::Found(path) if path.ends_with(mention.path.trim_start_matches("./")) => (mention.span, path),
            _ => (mention.span, resolver.expected(&mention.path)),
        });
    }
    let plans = workspace.named_plans(&file).into_iter().filter(|(span, _)| file.checkpoint.raw(*span) == markdown);
    paths.extend(plans.map(|(span, plan)| (span, plan.path)));
    let edit = |(span, path): (Span, std::path::PathBuf)| {
        Edit::replace(Span::sized(span.start.saturating_sub(opening.len()), span.len()), path_in_text(&path))
    };
    apply_edits(markdown, &paths.into_iter().map(edit).collect::<Vec<_>>())
}

/// A value that begins with an existing path, with that path made absolute or relative to the root.
fn with_located_path(project: &Project, value: &str, as_absolute: bool, as_code: bool) -> String {
    let value = value.trim_matches(is_blank);
    let ends = value.match_indices([' ', ':']).map(|(end, _)| end).chain([value.len()]).take(12);
    let located = ends.filter_map(|end| {
        let (written, rest) = value.split_at(end);
        let expanded = project.workspace.environment.expand_home(Path::new(written.trim_matches('`')));
        // A first word such as "docs" in "docs are stale" names a folder only by accident.
        let is_meant = written.contains(['/', '.']) || rest.is_empty() || rest.starts_with(" — ");
        let path = [&project.folder, &project.root]
            .into_iter()
            .map(|base| absolute(base, &expanded))
            .find(|path| is_meant && !expanded.as_os_str().is_empty() && path.exists())?;
        Some((written, path, rest))
    });
    let Some((written, path, rest)) = located.last() else { return value.to_owned() };
    let shown = match relative(&project.root, &path) {
        Some(short) if !as_absolute && !is_absolute(written) && !short.is_empty() => short,
        _ => path_in_text(&path),
    };
    if as_code { format!("{}{rest}", code_span(&shown)) } else { format!("{shown}{rest}") }
}
