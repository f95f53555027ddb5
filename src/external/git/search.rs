//! Words in the files of a commit or of the worktree.

use super::Git;
use super::command::literal;
use crate::external::Answer;

/// More would not fit on a command line, so then all files are searched.
const MAX_PATHS: usize = 400;

#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// `None` for the worktree, untracked files included.
    pub commit: Option<&'a str>,
    /// `None` for all files.
    pub paths: Option<&'a [&'a str]>,
    /// Give each match's whole line, and not only the word.
    pub wants_lines: bool,
}

impl Git {
    /// The path and the text of each match of one of `words`.
    pub fn search(&self, words: &[&str], search: Search) -> Answer<Vec<(String, String)>> {
        if words.is_empty() || search.paths.is_some_and(<[_]>::is_empty) {
            return Ok(Vec::new());
        }
        let pathspecs: Vec<String> = match search.paths {
            Some(paths) if paths.len() <= MAX_PATHS => paths.iter().map(|path| literal(path)).collect(),
            _ => Vec::new(),
        };
        let mut arguments =
            vec!["grep", "-z", "-I", "-F", "-w", "--no-color", "--no-line-number", "--no-column", "-f", "-"];
        if !search.wants_lines {
            arguments.push("-o");
        }
        arguments.extend([search.commit.unwrap_or("--untracked"), "--"]);
        arguments.extend(pathspecs.iter().map(String::as_str));
        let output = self.text_or_no(&arguments, words.join("\n") + "\n")?.unwrap_or_default();
        let prefix = search.commit.map(|commit| format!("{commit}:")).unwrap_or_default();
        let matches = output.lines().filter_map(|line| line.strip_prefix(&prefix)?.split_once('\0'));
        Ok(matches.map(|(path, text)| (path.to_owned(), text.to_owned())).collect())
    }
}
