//! What commits have changed.

use super::Git;
use super::command::{Question, literal};
use super::files::are_other_modes;
use crate::external::Answer;
use std::collections::HashSet;

/// Begins each commit in git's output.
const MARK: char = '\u{1}';
const FORMAT: &str = "--format=%x01%H%x02%P%x02%at%x02%ct%x02%s";
const RAW: [&str; 4] = ["-r", "--raw", "-z", "--no-abbrev"];

/// A file's blob before and after; `None` where it is absent.
#[derive(Clone, Debug)]
pub struct TreeChange {
    pub path: String,
    /// Its path before, if renames were looked for and it is one.
    pub from: Option<String>,
    pub old: Option<String>,
    pub new: Option<String>,
    /// It has become executable, or ceased to be.
    pub has_other_mode: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    /// Only `describe` tells.
    pub is_merge: bool,
    /// In seconds since 1970.
    pub authored: i64,
    pub committed: i64,
    pub subject: String,
    pub changes: Vec<TreeChange>,
}

fn header(line: &str) -> Commit {
    let mut parts = line.splitn(5, '\u{2}');
    let mut next = || parts.next().unwrap_or_default();
    Commit {
        id: next().to_owned(),
        parents: next().split_whitespace().map(str::to_owned).collect(),
        authored: next().parse().unwrap_or_default(),
        committed: next().parse().unwrap_or_default(),
        subject: next().to_owned(),
        ..Commit::default()
    }
}

/// `:mode mode old new status`, with a mode and a blob more for each further parent, and then the paths.
fn change<'a>(line: &str, paths: &mut impl Iterator<Item = &'a str>) -> Option<TreeChange> {
    let words: Vec<&str> = line.split(' ').collect();
    let (status, words) = words.split_last()?;
    let blobs = words.get(words.len() / 2..)?;
    let blob = |id: &&str| id.contains(|digit| digit != '0').then(|| (*id).to_owned());
    let from = if status.starts_with('R') && blobs.len() == 2 { paths.next().map(str::to_owned) } else { None };
    let has_other_mode = matches!(words, [old, new, _, _] if are_other_modes(old.trim_start_matches(':'), new));
    Some(TreeChange {
        path: paths.next()?.to_owned(),
        from,
        has_other_mode,
        old: blob(blobs.first()?),
        new: blob(blobs.last()?),
    })
}

/// Changes before the first commit's header go to a commit without an id.
fn parse(output: &[u8]) -> Vec<Commit> {
    let output = String::from_utf8_lossy(output);
    let mut records = output.split_terminator('\0');
    let mut commits: Vec<Commit> = Vec::new();
    while let Some(record) = records.next().map(|record| record.trim_start_matches('\n')) {
        if let Some(line) = record.strip_prefix(MARK) {
            commits.push(header(line));
        } else if record.starts_with(':') {
            if commits.is_empty() {
                commits.push(Commit::default());
            }
            if let Some(commit) = commits.last_mut() {
                commit.changes.extend(change(record, &mut records));
            }
        }
    }
    commits
}

impl Git {
    fn commits(&self, arguments: &[&[&str]], input: String) -> Answer<Vec<Commit>> {
        let output = self.ask(Question { arguments: &arguments.concat(), input, ..Question::default() })?;
        Ok(parse(&output.unwrap_or_default()))
    }

    /// With no `old`, every file is added.
    pub fn diff(&self, old: Option<&str>, new: &str) -> Answer<Vec<TreeChange>> {
        let old = match old {
            Some(old) => old.to_owned(),
            None => self.text(&["hash-object", "-t", "tree", "--stdin"])?.trim().to_owned(),
        };
        let found = self.commits(&[&["diff-tree", "--no-renames"], &RAW, &[&old, new, "--"]], String::new())?;
        Ok(found.into_iter().flat_map(|commit| commit.changes).collect())
    }

    /// Files that changed as they moved are paired only among `limit` of them, since that takes its square.
    /// With no paths `among`, all files take part.
    pub fn renames(&self, old: &str, new: &str, limit: usize, among: &[&str]) -> Answer<Vec<TreeChange>> {
        let likeness = if self.is_partial()? { "-M100%" } else { "-M" };
        let options = ["diff-tree", likeness, &format!("-l{limit}"), "--diff-filter=R"];
        let pathspecs: Vec<String> = among.iter().map(|path| literal(path)).collect();
        let among: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
        let found = self.commits(&[&options, &RAW, &[old, new, "--"], &among], String::new())?;
        Ok(found.into_iter().flat_map(|commit| commit.changes).collect())
    }

    /// Each commit with what it changed against its first parent, which is the only one that it then lists.
    pub fn describe(&self, commits: &[&super::Link]) -> Answer<Vec<Commit>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let line = |link: &&super::Link| match link.parents.first() {
            Some(parent) => format!("{} {parent}\n", link.id),
            None => format!("{}\n", link.id),
        };
        let options = ["diff-tree", "--stdin", "--always", "--root", "--no-renames", FORMAT];
        let merges: HashSet<&String> =
            commits.iter().filter(|link| link.parents.len() > 1).map(|link| &link.id).collect();
        let mut described = self.commits(&[&options, &RAW], commits.iter().map(line).collect())?;
        described.iter_mut().for_each(|commit| commit.is_merge = merges.contains(&commit.id));
        Ok(described)
    }

    /// The commit that a hash names here, without its changes.
    pub fn headline(&self, hash: &str) -> Answer<Option<Commit>> {
        let Some(id) = self.find_commit(hash)? else { return Ok(None) };
        Ok(self.commits(&[&["diff-tree", "--always", "--no-patch", "-z", FORMAT, &id, "--"]], String::new())?.pop())
    }

    /// Those of `commits` that delete a file; one of `paths`, if any are given.
    pub fn deletions(&self, commits: &[String], paths: &[&str]) -> Answer<Vec<Commit>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let pathspecs: Vec<String> = paths.iter().map(|path| literal(path)).collect();
        let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
        let options = ["diff-tree", "--stdin", "--no-renames", "--diff-filter=D", FORMAT];
        self.commits(&[&options, &RAW, &["--"], &pathspecs], commits.join("\n") + "\n")
    }

    /// Shows `visit` the commits that changed one of `paths`, from `start` backwards, until it says that it has seen
    /// enough. It may be shown a commit twice.
    pub fn walk_changes(&self, start: &str, paths: &[&str], visit: &mut dyn FnMut(&Commit) -> bool) -> Answer<()> {
        let options = ["log", "--stdin", "-c", "--root", "--no-renames", "--no-follow", "--no-color", FORMAT];
        let input = paths.iter().fold(format!("{start}\n--\n"), |input, path| input + &literal(path) + "\n");
        let mut read = 0;
        let mut is_enough = |output: &[u8]| {
            let unread = output.get(read..).unwrap_or_default();
            if !unread.ends_with(b"\0") {
                return false;
            }
            // The last commit may not be whole yet, and is read again.
            read += memchr::memmem::rfind(unread, b"\0\x01").map_or(0, |start| start + 1);
            parse(unread).iter().any(&mut *visit)
        };
        let arguments = &[&options[..], &RAW].concat();
        self.ask(Question { arguments, input, is_enough: Some(&mut is_enough), ..Question::default() }).map(|_| ())
    }

    /// The lines that one commit adds and removes against another, without their positions.
    /// In a partial clone, the blobs before and after stand for them.
    pub fn patch(&self, old: &str, new: &str) -> Answer<String> {
        if self.is_partial()? {
            return self.text(&["diff-tree", "-r", "--raw", "--no-renames", old, new, "--"]);
        }
        let patch = self.text(&["diff-tree", "-r", "-p", "-U0", "--no-renames", old, new, "--"])?;
        let is_position = |line: &&str| line.starts_with("@@") || line.starts_with("index ");
        Ok(patch.split_inclusive('\n').filter(|line| !is_position(line)).collect())
    }

    /// Where `HEAD` has been in this worktree, the newest first, each with the second at which it got there.
    pub fn reflog(&self) -> Answer<Vec<(i64, Commit)>> {
        let format = "--format=%gd%x01%H%x02%P%x02%at%x02%ct%x02%s";
        let listed = self.text(&[
            "log",
            "--walk-reflogs",
            "--date=unix",
            "--max-count=2000",
            "--no-color",
            format,
            "HEAD",
            "--",
        ])?;
        let entry = |line: &str| {
            let (selector, line) = line.split_once(MARK)?;
            Some((selector.split(['{', '}']).nth(1)?.parse().ok()?, header(line)))
        };
        Ok(listed.lines().filter_map(entry).collect())
    }
}
