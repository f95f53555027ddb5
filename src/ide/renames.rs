//! The edits that keep a checkpoint's paths true when files or folders are renamed.

use std::path::{Path, PathBuf};

use crate::checkpoint::{PathMention, has_extension, is_absolute, may_be_a_name, split_location};
use crate::handoff::Project;
use crate::lexicon::Concept;
use crate::syntax::{InlineKind, Line, LineKind, name_key};
use crate::text::{Edit, Span};
use crate::workspace::{
    File, Resolution, Resolver, Workspace, absolute, file_name, from_folder, path_in_text, relative,
};

/// A file or a folder, which still has its old name.
#[derive(Clone, PartialEq, Eq)]
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

pub fn moved(path: &Path, moves: &[Move]) -> Option<PathBuf> {
    moves.iter().find_map(|Move { from, to }| Some(absolute(to, path.strip_prefix(from).ok()?)))
}

/// None for history: what a superseded or closed checkpoint says was true then.
pub fn edits_for_moves(project: &Project, file: &File, moves: &[Move]) -> Vec<Edit> {
    let (workspace, checkpoint) = (project.workspace, &file.checkpoint);
    if checkpoint.closing_comment().is_some() || workspace.has_successor(file) || file.is_archived() {
        return Vec::new();
    }
    let resolver = Resolver::new(workspace, file);
    let mut edits = Vec::new();
    // On another branch or in another worktree, the file keeps its name.
    let is_on_another_branch = || {
        let Some(repository) = project.repository() else { return false };
        let now = repository.head().ok().and_then(|head| head.branch.clone());
        repository.branch_of(file).zip(now).is_some_and(|(then, now)| then != now)
    };
    let is_elsewhere =
        project.is_from_a_sibling_worktree(file) || (file.location.is_set_aside() && is_on_another_branch());
    let is_current = |mention: &&PathMention| (file.knows_project && !is_elsewhere) || is_absolute(&mention.path);
    let (words, known) = (other_words(file), &checkpoint.mentions().paths);
    for (index, mention) in known.iter().chain(&words).enumerate().filter(|(_, mention)| is_current(mention)) {
        let Some(new) = respelt(workspace, &resolver, file, mention, moves) else { continue };
        if new != mention.path && (index < known.len() || is_surely_a_path(project, &resolver, file, mention)) {
            edits.push(checkpoint.path_edit(mention, &new));
        }
    }
    edits.sort_by_key(|edit| edit.span);
    edits.dedup_by(|later, earlier| later.span.overlaps(earlier.span));
    edits
}

/// What may be a folder or a bare file name, also in a command or a link's label. No rule judges these.
fn other_words(file: &File) -> Vec<PathMention> {
    let (checkpoint, mut mentions) = (&file.checkpoint, Vec::new());
    let known = &checkpoint.mentions().paths;
    let lines = checkpoint.document.lines_in(checkpoint.own_text()).iter();
    let is_text = |line: &&Line| line.is_prose() || line.kind == LineKind::Code;
    for line in lines.filter(is_text).filter(|line| !checkpoint.log.is_earlier(line.span.start)) {
        let is_code = line.kind == LineKind::Code;
        for word in checkpoint.raw(line.content).split(|c: char| c.is_whitespace() || "`,;()[]*\"'|".contains(c)) {
            let (path, line) = split_location(word.trim_end_matches(['.', ':']));
            let span = Span::locate(&checkpoint.text, path);
            let kind = checkpoint.document.inline_at(span.start).map(|inline| inline.kind);
            let around = known.get(known.partition_point(|other| other.span.end <= span.start));
            // In code, `config.yaml` may be an expression.
            if may_be_a_name(path)
                && (!is_code || (has_extension(path) && path.contains('/')))
                && kind != Some(InlineKind::Comment)
                && around.is_none_or(|other| !other.span.overlaps(span))
            {
                let is_link = matches!(kind, Some(InlineKind::Link { .. }));
                mentions.push(PathMention { span, path: path.to_owned(), line, role: None, is_link, leads: false });
            }
        }
    }
    mentions
}

/// A branch, a route and a package look like a folder. So one counts only where nothing suggests that it is any of them.
fn is_surely_a_path(project: &Project, resolver: &Resolver, file: &File, mention: &PathMention) -> bool {
    let (checkpoint, path) = (&file.checkpoint, mention.path.as_str());
    if !matches!(resolver.resolve(mention), Resolution::Found(_)) {
        return false;
    }
    if has_extension(path)
        || path.ends_with('/')
        || path.starts_with('.')
        || is_absolute(path) && path.matches('/').count() > 2
    {
        return true;
    }
    let is_in_a_command = checkpoint
        .document
        .inline_at(mention.span.start)
        .is_some_and(|inline| inline.kind == InlineKind::Code && checkpoint.raw(inline.inner) != path);
    let line = checkpoint.document.line_at(mention.span.start).map_or(mention.span, |line| line.content);
    let (before, after) = (
        name_key(checkpoint.raw(line.until(mention.span.start))),
        name_key(checkpoint.raw(line.from(mention.span.end))),
    );
    let is_called_a_branch = [before.rsplit(' ').next(), after.split(' ').next()]
        .into_iter()
        .flatten()
        .any(|word| Concept::BranchLabel.has(word) || word == "branch");
    let is_a_branch = || {
        file.branch_and_commit().0.as_deref() == Some(path)
            || project.repository().is_some_and(|repository| {
                repository.is_branch_of(file, path) || matches!(repository.git.tip_of(path), Ok(Some(_)))
            })
    };
    mention.is_link || (resolver.expected(path).exists() && !is_in_a_command && !is_called_a_branch && !is_a_branch())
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
    let is_from_own_folder = old == from_own_folder && (mention.is_link || old != from_root) && !is_absolute(written);
    let new_folder = moved(file.path(), moves).and_then(|own| own.parent().map(Path::to_owned));
    // When the checkpoint itself moves, so does the start of its relative links.
    let new = moved(&old, moves).or_else(|| (is_from_own_folder && new_folder.is_some()).then(|| old.clone()))?;
    if written.starts_with("~/")
        && let Some(home) = &workspace.environment.home
    {
        return Some(relative(home, &new).map_or_else(|| path_in_text(&new), |rest| format!("~/{rest}")) + slash);
    }
    let spelt = if is_absolute(written) && old == from_root {
        path_in_text(&new)
    } else if is_absolute(written) {
        format!("/{}", relative(&file.root, &new)?)
    } else if is_from_own_folder {
        from_folder(new_folder.as_deref().unwrap_or(file.folder()), &new)
    } else if old == from_root || (old.ends_with(written) && resolver.is_only_match(mention, &old)) {
        if old != from_root && new.ends_with(written) {
            return None;
        }
        // A bare name stays bare, unless another file has the new one.
        let name = file_name(&new);
        let is_taken =
            || resolver.resolve(&PathMention { path: name.to_owned(), ..mention.clone() }) != Resolution::Missing;
        if old != from_root && !written.contains('/') && !is_taken() {
            name.to_owned()
        } else {
            from_folder(&file.root, &new)
        }
    } else {
        return None;
    };
    let dot = if written.starts_with("./") && !spelt.starts_with("../") { "./" } else { "" };
    Some(format!("{dot}{spelt}{slash}"))
}

#[cfg(test)]
mod tests {
    use super::{Move, edits_for_moves};
    use crate::rules::fixture::*;
    use crate::text::apply_edits;

    fn renamed(path: &str, text: &str, from: &str, to: &str) -> String {
        let project = ["src/auth/token.ts", "src/auth/index.ts", "src/authors.ts", "src/db/index.ts", "config.yaml"]
            .into_iter()
            .fold(Project::new(), |project, path| project.with(path, ""));
        let text = project.expand(text);
        let moves = [Move { from: project.root.join(from), to: project.root.join(to) }];
        let evidence = crate::evidence::Evidence::new(crate::external::Runner::new(false));
        let at_root = crate::handoff::Project::at(&project.workspace, &evidence, &project.root, Default::default());
        let edits = edits_for_moves(&at_root, &project.file(path, &text), &moves);
        apply_edits(&text, &edits).replace(&crate::workspace::path_in_text(&project.root), "$ROOT")
    }

    #[test]
    fn each_path_keeps_its_manner() {
        for (old, new) in [
            (
                "`src/auth/token.ts:12` and ./src/auth/index.ts.",
                "`lib/log in/token.ts:12` and `./lib/log in/index.ts`.",
            ),
            ("$ROOT/src/auth/token.ts", "`$ROOT/lib/log in/token.ts`"),
            ("[a](../../../src/auth/token.ts#L3)", "[a](../../../lib/log%20in/token.ts#L3)"),
            ("`auth/token.ts`, `src/auth/*.ts`", "`lib/log in/token.ts`, `lib/log in/*.ts`"),
            ("`src/auth/` (all of `src/auth`)", "`lib/log in/` (all of `lib/log in`)"),
            (
                "src/auth/token.ts:12, `node src/auth/index.ts`",
                "`lib/log in/token.ts:12`, `node 'lib/log in/index.ts'`",
            ),
            ("`git push origin src/auth`, branch src/auth", "`git push origin src/auth`, branch src/auth"),
            (
                "Run:\n```sh\nnode src/auth/index.ts src/auth\n```",
                "Run:\n```sh\nnode 'lib/log in/index.ts' src/auth\n```",
            ),
            ("Write `src/auth/new.ts`", "Write `lib/log in/new.ts`"),
            ("`src/authors.ts` on fix/auth, `index.ts`", "`src/authors.ts` on fix/auth, `index.ts`"),
        ] {
            assert_eq!(renamed(CONTEXT, &context(old), "src/auth", "lib/log in"), context(new));
        }
    }

    #[test]
    fn bare_names_labels_and_a_moved_checkpoint() {
        for (old, new, from, to) in [
            ("Tune config.yaml.", "Tune conf/app.yaml.", "config.yaml", "conf/app.yaml"),
            ("`token.ts` and index.ts", "`key.ts` and index.ts", "src/auth/token.ts", "src/auth/key.ts"),
            ("[a]: config.yaml", "[a]: my%20app.yaml", "config.yaml", "my app.yaml"),
            ("<a href=\"src/db/index.ts\">a</a>", "<a href=\"src/C%23/index.ts\">a</a>", "src/db", "src/C#"),
            ("index.ts", "index.ts", "src/auth/index.ts", "src/auth/main.ts"),
            ("[src/db/index.ts](src/db/index.ts)", "[src/C#/index.ts](src/C%23/index.ts)", "src/db", "src/C#"),
            (
                "[a](src/authors.ts), `src/authors.ts`",
                "[a](../src/authors.ts), `src/authors.ts`",
                "HANDOFF.md",
                "docs/HANDOFF.md",
            ),
        ] {
            assert_eq!(
                renamed("HANDOFF.md", &format!("# Handoff\n\n{old}\n"), from, to),
                format!("# Handoff\n\n{new}\n")
            );
        }
    }

    #[test]
    fn a_tail_that_still_holds_stays() {
        let text = session("`auth/token.ts` and `src/auth/token.ts`");
        assert_eq!(renamed(".checkpoint", &text, "src", "lib"), session("`auth/token.ts` and `lib/auth/token.ts`"));
    }
}
