//! Where a missing path has gone, and the fix that says so.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::{Context, Fix, FixAction, Safety};
use crate::checkpoint::{PathMention, is_absolute};
use crate::workspace::{Resolution, Resolver, path_in_text};

/// Each tried folder costs a look at every path of the file.
const MAX_MOVED_FOLDERS: usize = 20;

/// The new paths of one file's missing ones.
pub(super) struct NewPaths<'a, 'c, 'r> {
    context: &'a Context<'c>,
    resolver: &'a Resolver<'r>,
    guesses: HashMap<&'a String, String>,
    moved_folders: Vec<MovedFolder<'a>>,
}

/// Both are as the checkpoint would write them, and end in a slash.
struct MovedFolder<'a> {
    to: String,
    from: String,
    /// The missing paths below the old folder that exist below the new one.
    members: Vec<(&'a PathMention, String)>,
}

/// `src/auth/` and `src/login/`, of `src/auth/keys/a.ts` and `src/login/keys/a.ts`.
fn differing_folders(old: &str, new: &str) -> Option<(String, String)> {
    let shared: usize =
        old.rsplit('/').zip(new.rsplit('/')).take_while(|(old, new)| old == new).map(|(part, _)| part.len() + 1).sum();
    let folder = |path: &str| Some(path.get(..(path.len() + 1).checked_sub(shared)?)?.to_owned());
    let (old, new) = folder(old).zip(folder(new))?;
    (!old.is_empty() && !new.is_empty()).then_some((old, new))
}

impl<'a, 'c, 'r> NewPaths<'a, 'c, 'r> {
    pub fn find(context: &'a Context<'c>, resolver: &'a Resolver<'r>, missing: &[&'a PathMention]) -> Self {
        let guesses = guesses(context, resolver, missing.iter().copied());
        let mut found = Self { context, resolver, guesses, moved_folders: Vec::new() };
        let folders: BTreeSet<(String, String)> =
            missing.iter().filter_map(|mention| differing_folders(&mention.path, &found.of(mention)?)).collect();
        found.moved_folders =
            folders.into_iter().take(MAX_MOVED_FOLDERS).filter_map(|(from, to)| found.moved_folder(from, to)).collect();
        found
    }

    /// As git has seen it.
    fn renamed(&self, mention: &PathMention) -> Option<String> {
        let new = self.context.facts.new_paths.get(&mention.path).filter(|new| *new != self.context.file.path())?;
        Some(if is_absolute(&mention.path) { path_in_text(new) } else { self.resolver.display(new) })
    }

    fn of(&self, mention: &PathMention) -> Option<String> {
        self.renamed(mention).or_else(|| self.guesses.get(&mention.path).cloned())
    }

    /// `None` unless it explains several paths.
    fn moved_folder(&self, from: String, to: String) -> Option<MovedFolder<'a>> {
        let member = |mention: &'a PathMention| {
            let new = format!("{to}{}", mention.path.strip_prefix(&from)?);
            let has_moved = self.renamed(mention).is_none_or(|renamed| renamed == new)
                && self.resolver.expected(&new).exists()
                && self.resolver.resolve(mention) == Resolution::Missing
                && !self.context.checkpoint.calls_removed(mention.span);
            has_moved.then_some((mention, new))
        };
        let members: Vec<_> = self.context.checkpoint.mentions().paths.iter().filter_map(member).collect();
        let distinct: HashSet<&String> = members.iter().map(|(_, new)| new).collect();
        (distinct.len() > 1).then_some(MovedFolder { from, to, members })
    }

    /// A link must lead there from the file's own folder.
    fn as_written(&self, mention: &PathMention, new: &str) -> String {
        let file = self.context.file;
        let is_from_root =
            mention.is_link && !is_absolute(new) && !new.starts_with('.') && !file.folder().join(new).exists();
        match file.folder().strip_prefix(&file.root) {
            Ok(folder) if is_from_root => "../".repeat(folder.components().count()) + new,
            _ => new.to_owned(),
        }
    }

    /// The end of a finding's message, and its fix.
    pub fn remedy(&self, mention: &PathMention) -> (String, Option<Fix>) {
        if self.context.facts.never_committed.contains(&mention.path) {
            return (
                "it was never committed, as far as this clone knows, so get it from where this was saved".to_owned(),
                None,
            );
        }
        let in_folder = self.moved_folders.iter().find_map(|folder| {
            folder.members.iter().find(|(member, _)| member.span == mention.span).map(|(_, new)| (folder, new.clone()))
        });
        let Some(new) = in_folder.as_ref().map(|(_, new)| new.clone()).or_else(|| self.of(mention)) else {
            return ("correct the path, or say that it is new or deleted".to_owned(), None);
        };
        let written = self.as_written(mention, &new);
        let words = match self.renamed(mention) {
            Some(_) => format!("it was renamed to `{written}`"),
            None => format!("did you mean `{written}`?"),
        };
        let Some((MovedFolder { from, to, members }, _)) = in_folder else {
            return (
                words,
                Some(Fix::guess(format!("Change to {written}"), self.context.checkpoint.path_edit(mention, &written))),
            );
        };
        let edits = members
            .iter()
            .map(|(member, new)| self.context.checkpoint.path_edit(member, &self.as_written(member, new)));
        let title = format!("Change all {} paths under {from} to {to}", members.len());
        (words, Some(Fix::new(title, Safety::Unsafe, FixAction::Edits(edits.collect()))))
    }
}

/// For missing paths, the file that each probably means. Never the checkpoint itself, a file that the checkpoint
/// names besides, or one file for several paths: such a fix would make two things one.
fn guesses<'a>(
    context: &Context,
    resolver: &Resolver,
    missing: impl Iterator<Item = &'a PathMention>,
) -> HashMap<&'a String, String> {
    let mut guesses: HashMap<&String, String> = HashMap::new();

    for mention in missing.filter(|mention| !context.facts.new_paths.contains_key(&mention.path)) {
        if !guesses.contains_key(&mention.path)
            && let Some(guess) = resolver.suggestion(&mention.path)
        {
            guesses.insert(&mention.path, guess);
        }
    }
    if guesses.is_empty() {
        return guesses;
    }
    let named = context.checkpoint.mentions().paths.iter().map(|mention| resolver.expected(&mention.path));
    let taken: HashSet<PathBuf> =
        named.chain(context.facts.new_paths.values().cloned()).chain([context.file.path().to_owned()]).collect();
    let mut uses: HashMap<PathBuf, usize> = HashMap::new();
    guesses.values().for_each(|guess| *uses.entry(resolver.expected(guess)).or_default() += 1);
    guesses.retain(|path, guess| {
        let target = resolver.expected(guess);
        // A namesake that existed beside the file is not what became of it.
        let was_there_too = context.facts.gone_paths.contains(*path) && !context.facts.added_paths.contains(&target);
        uses.get(&target) == Some(&1) && !taken.contains(&target) && !was_there_too
    });
    guesses
}
