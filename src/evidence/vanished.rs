//! Names that the code held at the baseline, and holds nowhere now.

use std::collections::HashSet;

use super::contents::Content;
use super::{FilesSince, Subject};
use crate::checkpoint::{CodeName, NameKind};
use crate::external::Answer;
use crate::external::git::Search;
use crate::text::{fingerprint, locked};

/// Prose may go on naming what the code has dropped.
fn is_prose(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_text = name.ends_with(".txt") && name != "cmakelists.txt" && !name.starts_with("requirements");
    is_text
        || [".md", ".mdx", ".markdown", ".rst", ".adoc", ".log", ".jsonl"].iter().any(|end| name.ends_with(end))
        || name.starts_with("changelog")
}

fn may_hold(path: &str, kind: NameKind) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    match kind {
        NameKind::Identifier => !is_prose(path),
        NameKind::Script => name == "package.json",
        NameKind::Target => name.contains("makefile") || name.ends_with(".mk"),
    }
}

fn holds(text: &str, name: &CodeName) -> bool {
    match name.kind {
        NameKind::Identifier => text == name.text,
        NameKind::Script => {
            text.split(&format!("\"{}\"", name.text)).skip(1).any(|after| after.trim_start().starts_with(':'))
        }
        NameKind::Target => {
            let targets =
                text.split_once(':').filter(|(_, after)| !text.starts_with(['\t', '#']) && !after.starts_with('='));
            targets.is_some_and(|(targets, _)| targets.split(' ').any(|target| target == name.text))
        }
    }
}

impl Subject<'_> {
    pub fn vanished_names(&self, names: &[CodeName], files: &FilesSince) -> Answer<Vec<CodeName>> {
        let (Some(start), None) = (&self.start, &self.baseline.unknown) else { return Ok(Vec::new()) };
        // A name may live on in a file that is not here.
        if self.repository.git.is_partial()? || self.repository.git.is_sparse()? {
            return Ok(Vec::new());
        }
        // Of a file that was uncommitted at the save we have only a hash, and cannot tell what it held.
        let was_committed = |path: &str| self.uncommitted.as_ref().is_none_or(|saved| !saved.files.contains_key(path));
        let mut vanished = Vec::new();
        for kind in [NameKind::Identifier, NameKind::Script, NameKind::Target] {
            let changed = files
                .differing
                .iter()
                .filter(|(path, (then, _))| may_hold(path, kind) && *then != Content::Absent && was_committed(path));
            let changed: Vec<&str> = changed.map(|(path, _)| path.as_str()).collect();
            let own: Vec<&CodeName> = names.iter().filter(|name| name.kind == kind && !changed.is_empty()).collect();
            let change = fingerprint(format!("{start} {changed:?}").as_bytes());
            let known = |name: &CodeName| self.repository.vanished.get(&(change.clone(), name.clone()));
            if own.iter().any(|name| known(name).is_none()) {
                let expected = locked(&self.repository.expected_names).clone();
                let mut asked: HashSet<&CodeName> = expected.iter().filter(|name| name.kind == kind).collect();
                asked.extend(&own);
                asked.retain(|name| known(name).is_none());
                let gone = self.vanished_from(asked.iter().copied().collect(), kind, start, &changed)?;
                asked.into_iter().for_each(|name| {
                    self.repository.vanished.insert((change.clone(), name.clone()), gone.contains(name))
                });
            }
            vanished.extend(own.into_iter().filter(|name| known(name) == Some(true)).cloned());
        }
        Ok(vanished)
    }

    fn vanished_from(
        &self,
        mut left: Vec<&CodeName>,
        kind: NameKind,
        start: &str,
        changed: &[&str],
    ) -> Answer<HashSet<CodeName>> {
        let (held_then, holders) = self.held(&left, kind, Some(start), Some(changed))?;
        left.retain(|name| held_then.contains(name));
        // Most are still where they were, which spares a search of all other files.
        let holders: Vec<&str> = holders.iter().map(String::as_str).collect();
        for paths in [Some(holders.as_slice()), None] {
            let (held_now, _) = self.held(&left, kind, None, paths)?;
            left.retain(|name| !held_now.contains(name));
        }
        Ok(left.into_iter().cloned().collect())
    }

    /// Those of `names` that the code holds, and the files that hold them.
    fn held(
        &self,
        names: &[&CodeName],
        kind: NameKind,
        commit: Option<&str>,
        paths: Option<&[&str]>,
    ) -> Answer<(HashSet<CodeName>, HashSet<String>)> {
        let words: Vec<&str> = names.iter().map(|name| name.text.as_str()).collect();
        let matches =
            self.repository.git.search(&words, Search { commit, paths, wants_lines: kind != NameKind::Identifier })?;
        let in_code = matches.iter().filter(|(path, _)| may_hold(path, kind) && !self.is_checkpoint(path));
        let texts: HashSet<&String> = in_code.clone().map(|(_, text)| text).collect();
        let held = names.iter().filter(|name| match kind {
            NameKind::Identifier => texts.contains(&name.text),
            _ => texts.iter().any(|text| holds(text, name)),
        });
        Ok((held.map(|&name| name.clone()).collect(), in_code.map(|(path, _)| path.clone()).collect()))
    }
}
