//! Objects by name, such as `HEAD:src/a.rs`. Names travel on stdin, where none can be taken for an option.

use std::collections::{BTreeSet, HashMap};

use super::Git;
use super::command::{Question, literal};
use super::commits::is_hash;
use crate::external::Answer;

const MIN_PATHS_FOR_LISTING: usize = 200;
/// More would not fit on a command line.
const MAX_LISTED_FOLDERS: usize = 100;

/// A name with a line break in it is left blank, and so is not found.
fn lines(names: &[String]) -> String {
    names.iter().map(|name| if name.contains(['\n', '\r']) { "\n".to_owned() } else { format!("{name}\n") }).collect()
}

impl Git {
    fn describe_objects(&self, names: &[String]) -> Answer<String> {
        if names.is_empty() {
            return Ok(String::new());
        }
        self.text_for(&["cat-file", "--batch-check=%(objectname)"], lines(names))
    }

    /// One answer for each name.
    pub fn object_ids(&self, names: &[String]) -> Answer<Vec<Option<String>>> {
        Ok(self.describe_objects(names)?.lines().map(|line| is_hash(line).then(|| line.to_owned())).collect())
    }

    /// The blobs of `paths` in a commit.
    pub fn blob_ids(&self, commit: &str, paths: &[&str]) -> Answer<Vec<Option<String>>> {
        let names = || paths.iter().map(|path| format!("{commit}:{path}")).collect::<Vec<_>>();
        // Git reads a folder's whole tree for each name in it, so for many, their folders are listed.
        let folders: BTreeSet<&str> =
            paths.iter().map(|path| path.rsplit_once('/').map_or(".", |(folder, _)| folder)).collect();
        if paths.len() < MIN_PATHS_FOR_LISTING || folders.len() > MAX_LISTED_FOLDERS {
            return self.object_ids(&names());
        }
        let Some(tree) = self.object_ids(&[format!("{commit}^{{tree}}")])?.pop().flatten() else {
            return Ok(vec![None; paths.len()]);
        };
        let folders: Vec<String> = folders.into_iter().map(|folder| format!("{folder}/")).collect();
        let options = ["ls-tree", "-z", "-t", &tree, "--"].into_iter().map(str::to_owned);
        let arguments: Vec<String> = options.chain(folders.iter().map(|folder| literal(folder))).collect();
        let listed = self.text(&arguments.iter().map(String::as_str).collect::<Vec<_>>())?;
        let entries = listed.split_terminator('\0').filter_map(|entry| entry.split_once('\t'));
        let ids: HashMap<&str, &str> =
            entries.filter_map(|(about, path)| Some((path, about.rsplit(' ').next()?))).collect();
        Ok(paths.iter().map(|path| ids.get(path).map(|id| (*id).to_owned())).collect())
    }

    /// Those of `hashes` with which no object's id begins.
    pub fn unknown_hashes(&self, hashes: &[String]) -> Answer<Vec<String>> {
        let answers = self.describe_objects(hashes)?;
        Ok(answers.lines().filter_map(|line| line.strip_suffix(" missing")).map(str::to_owned).collect())
    }

    /// For each name, what `keep` makes of the object's id and content.
    pub fn read_objects<T>(&self, names: &[String], keep: impl Fn(&str, &[u8]) -> T) -> Answer<Vec<Option<T>>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let arguments = &["cat-file", "--batch=%(objectname) %(objectsize)"];
        let output = self.ask(Question { arguments, input: lines(names), ..Question::default() })?.unwrap_or_default();
        let (mut objects, mut rest) = (Vec::new(), output.as_slice());
        while let Some((line, after)) = memchr::memchr(b'\n', rest).and_then(|end| rest.split_at_checked(end + 1)) {
            let line = String::from_utf8_lossy(line);
            let found =
                line.trim_end().rsplit_once(' ').and_then(|(id, size)| Some((id, after.get(..size.parse().ok()?)?)));
            objects.push(found.map(|(id, content)| keep(id, content)));
            rest = found.map_or(after, |(_, content)| after.get(content.len() + 1..).unwrap_or_default());
        }
        Ok(objects)
    }

    /// The ids that these regular files of the worktree would have if they were committed; `None` for one that cannot
    /// be read, or has just been deleted.
    pub fn hash_files(&self, paths: &[&str]) -> Answer<Vec<Option<String>>> {
        let mut ids = Vec::new();
        while let Some(rest @ [_, ..]) = paths.get(ids.len()..) {
            let input = rest.iter().map(|path| format!("./{path}\n")).collect();
            let output = self.ask(Question {
                arguments: &["hash-object", "--stdin-paths"],
                input,
                may_stop_early: true,
                ..Question::default()
            })?;
            ids.extend(String::from_utf8_lossy(&output.unwrap_or_default()).lines().map(|id| Some(id.to_owned())));
            if ids.len() < paths.len() {
                ids.push(None);
            }
        }
        Ok(ids)
    }
}
