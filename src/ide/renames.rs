//! The edits that keep a checkpoint's paths true when files or folders are renamed.

use std::path::{Path, PathBuf};

use crate::checkpoint::{PathMention, is_absolute};
use crate::syntax::InlineKind;
use crate::text::{Edit, Span};
use crate::workspace::{File, Resolution, Resolver, Workspace, absolute, from_folder, path_in_text, relative};

/// A file or a folder, which still has its old name.
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

fn moved(path: &Path, moves: &[Move]) -> Option<PathBuf> {
    moves.iter().find_map(|Move { from, to }| Some(absolute(to, path.strip_prefix(from).ok()?)))
}

/// None for history: what a superseded or closed checkpoint says was true then.
pub fn edits_for_moves(workspace: &Workspace, file: &File, moves: &[Move]) -> Vec<Edit> {
    let checkpoint = &file.checkpoint;
    if checkpoint.closing_comment().is_some() || workspace.has_successor(file) || file.is_archived() {
        return Vec::new();
    }
    let resolver = Resolver::new(workspace, file);
    let mut edits = Vec::new();
    for mention in checkpoint.mentions().paths.iter().chain(&folder_mentions(file)) {
        if !file.knows_project && !is_absolute(&mention.path) {
            continue;
        }
        let Some(new) = respelt(workspace, &resolver, file, mention, moves) else { continue };
        let new = if mention.is_link { new.replace(' ', "%20") } else { new };
        if new != checkpoint.raw(mention.span) {
            edits.push(Edit::replace(mention.span, new));
        }
    }
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by(|later, earlier| later.span.overlaps(earlier.span));
    edits
}

/// Such as `src/auth/`. No rule judges these, since a branch or a route looks the same; here the disk decides.
fn folder_mentions(file: &File) -> Vec<PathMention> {
    let checkpoint = &file.checkpoint;
    let mut mentions = Vec::new();
    for line in checkpoint.document.lines_in(checkpoint.own_text()).iter().filter(|line| line.is_prose()) {
        for word in checkpoint.raw(line.content).split(|c: char| c.is_whitespace() || "`,;()*\"'|".contains(c)) {
            let span = Span::locate(&checkpoint.text, word.trim_end_matches(['.', ':']));
            let kind = checkpoint.document.inline_at(span.start).map(|inline| inline.kind);
            let (path, is_link) = (checkpoint.raw(span).to_owned(), matches!(kind, Some(InlineKind::Link { .. })));
            if path.contains('/')
                && kind != Some(InlineKind::Comment)
                && absolute(&file.root, Path::new(&path)).exists()
            {
                mentions.push(PathMention { span, path, line: None, role: None, is_link, leads: false });
            }
        }
    }
    mentions
}

/// The new path, in the manner of the old: absolute, from the root, from the file's folder, or as a tail.
fn respelt(
    workspace: &Workspace,
    resolver: &Resolver,
    file: &File,
    mention: &PathMention,
    moves: &[Move],
) -> Option<String> {
    let written = mention.path.as_str();
    let slash = if written.ends_with('/') { "/" } else { "" };
    let (from_root, from_own_folder) = (resolver.expected(written), absolute(file.folder(), Path::new(written)));
    // A pattern, or a file that is yet to be made, moves with its folder.
    let old = match resolver.resolve(mention) {
        Resolution::Found(path) if !written.contains(['*', '{']) => path,
        _ => from_root.clone(),
    };
    let new = moved(&old, moves)?;
    if written.starts_with("~/")
        && let Some(home) = &workspace.environment.home
    {
        return Some(relative(home, &new).map_or_else(|| path_in_text(&new), |rest| format!("~/{rest}")) + slash);
    }
    let spelt = if is_absolute(written) && old == from_root {
        path_in_text(&new)
    } else if is_absolute(written) {
        format!("/{}", relative(&file.root, &new)?)
    } else if old == from_own_folder && (mention.is_link || old != from_root) {
        let folder = moved(file.path(), moves).and_then(|own| own.parent().map(Path::to_owned));
        from_folder(folder.as_deref().unwrap_or(file.folder()), &new)
    } else if old == from_root || (old.ends_with(written) && resolver.is_only_match(mention, &old)) {
        if old != from_root && new.ends_with(written) {
            return None;
        }
        from_folder(&file.root, &new)
    } else {
        return None;
    };
    let dot = if written.starts_with("./") && !spelt.starts_with("../") { "./" } else { "" };
    Some(format!("{dot}{spelt}{slash}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::fixture::*;
    use crate::text::apply_edits;

    fn renamed(path: &str, text: &str, from: &str, to: &str) -> String {
        let project = ["src/auth/token.ts", "src/auth/index.ts", "src/authors.ts", "src/db/index.ts"]
            .into_iter()
            .fold(Project::new(), |project, path| project.with(path, ""));
        let text = project.expand(text);
        let moves = [Move { from: project.root.join(from), to: project.root.join(to) }];
        let edits = edits_for_moves(&project.workspace, &project.file(path, &text), &moves);
        apply_edits(&text, &edits).replace(&crate::workspace::path_in_text(&project.root), "$ROOT")
    }

    #[test]
    fn each_path_keeps_its_manner() {
        for (old, new) in [
            ("`src/auth/token.ts:12` and ./src/auth/index.ts.", "`lib/log in/token.ts:12` and ./lib/log in/index.ts."),
            ("$ROOT/src/auth/token.ts", "$ROOT/lib/log in/token.ts"),
            ("[a](../../../src/auth/token.ts#L3)", "[a](../../../lib/log%20in/token.ts#L3)"),
            ("`auth/token.ts`, `src/auth/*.ts`", "`lib/log in/token.ts`, `lib/log in/*.ts`"),
            ("`src/auth/` (all of `src/auth`)", "`lib/log in/` (all of `lib/log in`)"),
            ("Write `src/auth/new.ts`", "Write `lib/log in/new.ts`"),
            ("`src/authors.ts` on fix/auth, `index.ts`", "`src/authors.ts` on fix/auth, `index.ts`"),
        ] {
            assert_eq!(renamed(CONTEXT, &context(old), "src/auth", "lib/log in"), context(new));
        }
    }

    #[test]
    fn a_tail_that_still_holds_stays() {
        let text = session("`auth/token.ts` and `src/auth/token.ts`");
        assert_eq!(renamed(".checkpoint", &text, "src", "lib"), session("`auth/token.ts` and `lib/auth/token.ts`"));
    }
}
