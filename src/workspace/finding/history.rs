//! The order of a series: a file comes after the one that its `previous` names, else by the time in its name.

use std::collections::{HashMap, HashSet};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::NaiveDateTime;

use crate::checkpoint::{Candidate, Checkpoint, FileName};
use crate::formats::LATEST;
use crate::formats::{self, Format};
use crate::syntax::Parser;
use crate::text::{both, decode, line_spans, locked};
use crate::workspace::disk_pass::Version;
use crate::workspace::memo::settled_version;
use crate::workspace::{File, Workspace, disk, slug};

/// Fields stand at the top, so this much of each file tells its place. A stamp may name 60 long paths.
const HEAD_BYTES: u64 = 32 * 1024;
const HEAD_LINES: usize = 40;
const MIN_FILES_FOR_TWO_THREADS: usize = 200;

/// What a file's top said, at that version of the file.
type Head = (Option<Version>, Option<Member>);
/// By a file's name, and whether it is certain to be of the format.
pub(in crate::workspace) type Heads = HashMap<(String, bool), Head>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub time: Option<NaiveDateTime>,
    pub previous: Option<String>,
    /// The files of other branches whose work it has taken over.
    pub merged: Vec<String>,
    pub branch: Option<String>,
    /// As its stamp records it.
    pub topic: Option<String>,
}

impl Member {
    fn of(name: &str, checkpoint: &Checkpoint) -> Self {
        let named = FileName::parse(name, &checkpoint.format).time;
        let time =
            named.filter(|named| named.time.is_some()).or(checkpoint.written_time()).or(named).map(|time| time.naive());
        let topic = checkpoint.written_stamp().and_then(|(stamp, _)| stamp.topic).map(|topic| slug::of_topic(&topic));
        Self {
            name: name.to_owned(),
            time,
            previous: checkpoint.previous(),
            merged: checkpoint
                .field_by_key("merged")
                .iter()
                .flat_map(|field| field.value.split(", "))
                .map(str::to_owned)
                .collect(),
            branch: checkpoint.branch_and_commit().0,
            topic,
        }
    }
}

#[derive(Clone)]
pub struct History {
    pub folder: PathBuf,
    /// The folder that its files must not lead out of.
    pub bound: PathBuf,
    /// The oldest first.
    pub members: Vec<Member>,
    positions: HashMap<String, usize>,
    /// The position of each topic's last file. Empty where no file records a topic.
    last_of_topic: HashMap<String, usize>,
    format: Arc<Format>,
}

impl History {
    fn new(folder: PathBuf, bound: PathBuf, format: Arc<Format>, mut members: Vec<Member>) -> Self {
        // `a-2.md` follows `a.md`, and `a-10.md` follows `a-9.md`.
        let natural = |member: &Member| {
            let stem = member.name.rsplit_once('.').map_or(member.name.as_str(), |(stem, _)| stem);
            let (base, number) = stem
                .rsplit_once('-')
                .and_then(|(base, number)| Some((base, number.parse::<u32>().ok()?)))
                .unwrap_or((stem, 0));
            (member.time, base.to_owned(), number, member.name.clone())
        };
        members.sort_by_cached_key(natural);
        let positions = |members: &[Member]| {
            members.iter().enumerate().map(|(index, member)| (member.name.clone(), index)).collect::<HashMap<_, _>>()
        };
        let ranks = ranks(&members, &positions(&members));
        let mut ranked: Vec<_> = ranks.into_iter().zip(members).collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        let members: Vec<Member> = ranked.into_iter().map(|(_, member)| member).collect();
        let mut history =
            Self { folder, bound, positions: positions(&members), last_of_topic: HashMap::new(), format, members };
        if history.members.iter().any(|member| member.topic.is_some()) {
            history.last_of_topic = history.members.iter().map(|member| history.topic(&member.name)).zip(0..).collect();
        }
        history
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.get(*self.positions.get(name)?)
    }

    /// Counted from the oldest.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn newest(&self) -> Option<&Member> {
        self.members.last()
    }

    pub fn is_newest(&self, name: &str) -> bool {
        self.newest().is_some_and(|newest| newest.name == name)
    }

    /// The recorded one; else the slug of the name, without the `-2` that only tells two files of one minute apart.
    pub fn topic(&self, name: &str) -> String {
        if let Some(recorded) = self.member(name).and_then(|member| member.topic.clone()) {
            return recorded;
        }
        let FileName { stem, slug, .. } = FileName::parse(name, &self.format);
        let number = slug.rsplit_once('-').filter(|(_, number)| number.parse::<u16>().is_ok());
        let has_first = |number| {
            stem.strip_suffix(&format!("-{number}")).is_some_and(|first| self.member(&format!("{first}.md")).is_some())
        };
        match number {
            Some((topic, number)) if has_first(number) => slug::of_topic(topic),
            _ => slug::of_topic(&slug),
        }
    }

    /// Whether a later file is of the same task.
    pub fn is_continued(&self, name: &str) -> bool {
        !self.last_of_topic.is_empty() && self.last_of_topic.get(&self.topic(name)).copied() > self.position(name)
    }

    /// Other tools name each file after its day's work, so between two of their files the later one always wins.
    pub fn is_superseded(&self, name: &str) -> bool {
        let Some(position) = self.position(name) else { return false };
        let Some([own, next, ..]) = self.members.get(position..) else { return false };
        (own.topic.is_none() && next.topic.is_none()) || self.is_continued(name)
    }

    /// The file that `previous` names, or else the one before in time.
    pub fn before(&self, name: &str) -> Option<&Member> {
        let position = *self.positions.get(name)?;
        let named = self
            .member(name)?
            .previous
            .as_ref()
            .and_then(|previous| self.positions.get(previous))
            .filter(|&&named| named < position);
        self.members.get(named.copied().or(position.checked_sub(1))?)
    }

    /// Whether some file does not follow the one before it, as after a merge.
    pub fn has_branches(&self) -> bool {
        self.members.iter().zip(self.members.iter().skip(1)).any(|(one, next)| self.before(&next.name) != Some(one))
    }

    /// The file itself, and all that it builds on.
    pub fn lineage<'a>(&'a self, name: &str) -> HashSet<&'a str> {
        let (mut found, mut pending) = (HashSet::new(), Vec::from_iter(self.member(name)));
        while let Some(member) = pending.pop() {
            if found.insert(member.name.as_str()) {
                pending
                    .extend(member.merged.iter().filter_map(|name| self.member(name)).chain(self.before(&member.name)));
            }
        }
        found
    }
}

/// For each member, in time order: the latest position on its chain, then the length of that chain.
fn ranks(members: &[Member], positions: &HashMap<String, usize>) -> Vec<(usize, usize)> {
    let mut ranks: Vec<Option<(usize, usize)>> = vec![None; members.len()];
    let mut visited = vec![false; members.len()];
    // From the newest, so that a cycle is cut at its oldest file.
    for start in (0..members.len()).rev() {
        let mut chain = Vec::new();
        let mut next = Some(start);
        while let Some(index) =
            next.filter(|&index| visited.get_mut(index).is_some_and(|seen| !std::mem::replace(seen, true)))
        {
            chain.push(index);
            next = members.get(index).and_then(|member| positions.get(member.previous.as_ref()?)).copied();
        }
        let mut before = next.and_then(|index| *ranks.get(index)?);
        for index in chain.into_iter().rev() {
            before = Some(before.map_or((index, 0), |(latest, length)| (latest.max(index), length + 1)));
            ranks.get_mut(index).into_iter().for_each(|rank| *rank = before);
        }
    }
    ranks.into_iter().map(Option::unwrap_or_default).collect()
}

/// The top of a file: its front matter if it has any, else its first lines.
fn head(path: &Path) -> Option<String> {
    let mut bytes = Vec::with_capacity(HEAD_BYTES as usize);
    disk::open_regular(path).ok()?.take(HEAD_BYTES).read_to_end(&mut bytes).ok()?;
    let (mut text, _) = decode(&bytes).ok()?;
    let is_delimiter = |line: &crate::text::Span| line.of(&text).trim() == "---";
    let closing =
        if text.trim_start().starts_with("---") { line_spans(&text).filter(is_delimiter).nth(1) } else { None };
    let end = closing.or_else(|| line_spans(&text).nth(HEAD_LINES)).map_or(text.len(), |line| line.end);
    // A stamp may follow the front matter.
    let stamp = line_spans(&text).find(|line| line.of(&text).starts_with("<!-- checkpoint-lsp: saved"));
    text.truncate(end.max(stamp.map_or(0, |line| line.end)));
    Some(text)
}

impl Workspace {
    pub fn history(&self, bound: &Path, folder: &Path, format: &Arc<Format>) -> Arc<History> {
        self.histories.get((folder.to_owned(), format.id.clone()), self.is_frozen, |sources| {
            sources.note(folder);
            let config = Arc::clone(&self.folder_info(folder).config);
            let names = disk::list(folder).into_iter().filter(|(name, kind)| {
                let is_of_its_kind = if format.is_series {
                    name.ends_with(".md")
                } else {
                    let location = self.locate(&folder.join(name));
                    location.is_in_series(format) && location.formats().any(|own| own.id == format.id)
                };
                is_of_its_kind
                    && name != LATEST
                    && !formats::is_skipped_name(name)
                    && (kind.is_file() || kind.is_symlink() && self.confine(bound, &folder.join(name)).is_ok())
            });
            let is_certain = |name: &str| {
                !format.is_series
                    || config.format_at(&folder.join(name)).is_some_and(|(configured, _)| configured.id == format.id)
            };
            let names: Vec<(String, bool)> = names.map(|(name, _)| (name.clone(), is_certain(&name))).collect();
            History::new(folder.to_owned(), bound.to_owned(), Arc::clone(format), self.members(folder, format, &names))
        })
    }

    /// A save asks several times, so only the files that have changed are read again.
    fn members(&self, folder: &Path, format: &Arc<Format>, names: &[(String, bool)]) -> Vec<Member> {
        let key = (folder.to_owned(), format.id.clone());
        let earlier = locked(&self.heads).remove(&key).unwrap_or_default();
        let read_all = |names: &[(String, bool)]| -> Vec<((String, bool), Head)> {
            let mut parser = Parser::default();
            let read = |named @ (name, is_certain): &(String, bool)| {
                let version = settled_version(&folder.join(name));
                let known = earlier.get(named).filter(|(then, _)| version.is_some() && *then == version);
                let read = || {
                    let candidate = Candidate { format: Arc::clone(format), is_certain: *is_certain, needs: None };
                    // A file that cannot be read still holds its place by its name.
                    let text = head(&folder.join(name)).unwrap_or_default();
                    let parse = |text, format| Checkpoint::parse(text, format, &mut parser);
                    (
                        version,
                        Checkpoint::recognise(text, name, false, &[candidate], parse)
                            .map(|(_, top)| Member::of(name, &top)),
                    )
                };
                (named.clone(), known.cloned().unwrap_or_else(read))
            };
            names.iter().map(read).collect()
        };
        let (front, back) = names.split_at(names.len() / 2);
        let (front, back) = if names.len() < MIN_FILES_FOR_TWO_THREADS {
            (read_all(front), read_all(back))
        } else {
            both(|| read_all(front), || read_all(back))
        };
        let heads: Heads = front.into_iter().chain(back).collect();
        let members = heads.values().filter_map(|(_, member)| member.clone()).collect();
        locked(&self.heads).insert(key, heads);
        members
    }

    /// The series that `file` is part of, with the file as it now reads, saved or not.
    pub fn history_of(&self, file: &File) -> Option<Arc<History>> {
        let name = file.location.file_name();
        if !file.location.is_in_series(file.format()) || name == LATEST {
            return None;
        }
        let stored = self.history(file.location.bound(), file.folder(), file.format());
        let own = Member::of(name, &file.checkpoint);
        if stored.member(name).is_some_and(|member| {
            (member.time, &member.previous, &member.topic) == (own.time, &own.previous, &own.topic)
        }) {
            return Some(stored);
        }
        let members = stored.members.iter().filter(|member| member.name != name).cloned().chain([own]).collect();
        Some(Arc::new(History::new(stored.folder.clone(), stored.bound.clone(), Arc::clone(&stored.format), members)))
    }

    /// Whether a later file of its series has taken its place.
    pub fn has_successor(&self, file: &File) -> bool {
        self.history_of(file).is_some_and(|history| history.is_superseded(file.location.file_name()))
    }

    /// The checkpoint before `file` in an append-only chain, and its path.
    pub fn previous_checkpoint(&self, file: &File, history: &History) -> Option<(PathBuf, Arc<Option<Checkpoint>>)> {
        if !file.format().is_chain() {
            return None;
        }
        let member = history.before(file.location.file_name())?;
        let path = history.folder.join(&member.name);
        let checkpoint = self.read_cached(&history.folder, &path, file.format());
        Some((path, checkpoint))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(files: &[(&str, u32, &str)]) -> String {
        let member = |&(name, hour, previous): &(&str, u32, &str)| Member {
            name: format!("{name}.md"),
            time: chrono::NaiveDate::default().and_hms_opt(hour, 0, 0),
            previous: Some(format!("{previous}.md")),
            merged: Vec::new(),
            branch: None,
            topic: None,
        };
        let history =
            History::new(PathBuf::new(), PathBuf::new(), formats::free_form(), files.iter().map(member).collect());
        history.members.iter().map(|member| member.name.trim_end_matches(".md")).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn previous_outranks_the_clock() {
        assert_eq!(order(&[("a", 10, ""), ("b", 12, "a"), ("c", 9, "b"), ("d", 11, "")]), "a d b c");
    }

    #[test]
    fn clashing_names_keep_their_order() {
        assert_eq!(order(&[("a-10", 1, ""), ("a-2", 1, ""), ("a", 1, "")]), "a a-2 a-10");
    }

    #[test]
    fn a_cycle_falls_back_on_time() {
        assert_eq!(order(&[("a", 1, "c"), ("b", 2, "a"), ("c", 3, "b"), ("d", 4, "d")]), "a b c d");
    }
}
