//! Absolute paths follow their project to another folder.

use std::path::Path;

use super::Project;
use crate::checkpoint::Checkpoint;
use crate::formats::Role;
use crate::text::{Edit, Span, apply_edits};
use crate::workspace::{File, Resolver, path_in_text, repository_of};

/// Each path that begins with the folder `from` begins with `to` instead.
pub fn with_folder_moved(text: &str, from: &str, to: &str) -> String {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_~".contains(c);
    let is_whole = |(start, _): &(usize, &str)| {
        let (before, after) =
            (text.get(..*start).unwrap_or_default(), text.get(start + from.len()..).unwrap_or_default());
        !from.is_empty()
            && !before.ends_with(|c| is_in_name(c) || c == '.')
            && !after.trim_start_matches('.').starts_with(is_in_name)
    };
    let edit = |(start, _)| Edit::replace(Span::sized(start, from.len()), to);
    apply_edits(text, &text.match_indices(from).filter(is_whole).map(edit).collect::<Vec<_>>())
}

/// Each folder that `file` names and the project has left, the innermost first, with where the project is now.
fn moves(project: &Project, file: &File) -> Vec<(String, String)> {
    let now = path_in_text(&repository_of(&file.root).unwrap_or_else(|| file.root.clone()));
    let mut left = Resolver::new(project.workspace, file).left_places();
    left.sort_by(|a, b| b.cmp(a));
    left.dedup();
    let paths = &file.checkpoint.mentions().paths;
    left.retain(|place| paths.iter().any(|mention| Path::new(&mention.path).starts_with(place)));
    left.iter().map(|then| (path_in_text(then), now.clone())).collect()
}

/// A reader who follows such a path finds nothing.
pub fn move_warnings(project: &Project, file: &File) -> Vec<String> {
    let warning = |(then, now)| format!("its paths lead into {then}, which is gone; the project is in {now}");
    moves(project, file).into_iter().map(warning).collect()
}

/// `checkpoint` builds on `file`. Only its files and plans change: "Delete /old/build" must not come to mean this folder.
pub(super) fn with_paths_moved(project: &Project, file: &File, mut checkpoint: Checkpoint) -> Checkpoint {
    for (then, now) in moves(project, file) {
        let lists = [Role::Files, Role::Plans].into_iter().flat_map(|role| checkpoint.sections_of(role));
        let moved = |body: Span| Edit::replace(body, with_folder_moved(checkpoint.raw(body), &then, &now));
        checkpoint = checkpoint.edited(&lists.map(|section| moved(section.body)).collect::<Vec<_>>());
    }
    checkpoint
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_folders_are_moved() {
        let text = "/srv/shop/a.rs, `/srv/shop`, /srv/shop. /srv/shop-old/b /srv/shop.git /x/srv/shop/c";
        let expected = "/my shop/a.rs, `/my shop`, /my shop. /srv/shop-old/b /srv/shop.git /x/srv/shop/c";
        assert_eq!(with_folder_moved(text, "/srv/shop", "/my shop"), expected);
    }
}
