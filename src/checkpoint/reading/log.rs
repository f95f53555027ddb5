//! A file of several sessions, in either order. Only its newest entry tells how things stand.

use std::collections::BTreeMap;

use crate::formats::{Format, Role};
use crate::lexicon::Concept;
use crate::syntax::date::{Timestamp, first_date};
use crate::syntax::{Document, LineKind, bold_line, name_key};
use crate::text::Span;

/// For a line that stands for a heading: below every real one.
const LINE_LEVEL: usize = 7;
const MAX_GROUPS: usize = 50;
const MAX_TITLE_BYTES: usize = 200;

#[derive(Default)]
pub struct Log {
    /// Each from its heading to the next entry; in order, and apart.
    pub earlier: Vec<LogEntry>,
    pub newest: Option<LogEntry>,
}

#[derive(Clone, Copy)]
pub struct LogEntry {
    pub span: Span,
    pub title: Span,
    pub level: usize,
    pub date: Option<Timestamp>,
    number: Option<u32>,
    /// The 4 of "2026-03-01 (task 4)", which orders the entries of one day.
    part: Option<u32>,
}

impl Log {
    fn tidy(&mut self) {
        self.earlier.sort_by_key(|entry| entry.span.start);
        self.earlier.dedup_by(|later, earlier| earlier.span.contains(later.span.start));
    }

    pub fn is_earlier(&self, offset: usize) -> bool {
        let index = self.earlier.partition_point(|entry| entry.span.end <= offset);
        self.earlier.get(index).is_some_and(|entry| entry.span.contains(offset))
    }
}

/// The number of "Session 7" or "Session #7".
fn session_number(key: &str) -> Option<u32> {
    let words: Vec<&str> = key.split(' ').collect();
    words.windows(2).take(3).find_map(|pair| match pair {
        [word, number] if Concept::SessionWord.has(word) && number.len() < 4 => number.parse().ok(),
        _ => None,
    })
}

fn part_number(key: &str) -> Option<u32> {
    let mut pairs = key.split(' ').zip(key.split(' ').skip(1));
    pairs.find_map(|(word, number)| if Concept::StepNumbering.has(word) { number.parse().ok() } else { None })
}

/// Headings, and the bold or plain lines that stand for one, each with all that lies below it.
fn outline(text: &str, document: &Document) -> Vec<LogEntry> {
    let uses_hashes = document.headings.iter().any(|heading| !heading.underlined && heading.level > 1);
    let entry = |level, start, title| LogEntry {
        span: Span::new(start, text.len()),
        title,
        level,
        date: None,
        number: None,
        part: None,
    };
    let headings = document.headings.iter().filter(|heading| !heading.contained && !heading.underlined);
    let mut entries: Vec<LogEntry> =
        headings.map(|heading| entry(heading.level, heading.span.start, heading.title)).collect();
    for line in document.lines.iter().filter(|line| line.kind == LineKind::Text && line.item.is_none() && !line.quoted)
    {
        let written = line.content.of(text);
        if written.len() > MAX_TITLE_BYTES
            || (uses_hashes && bold_line(written).is_none() && !written.starts_with(['=', '[']))
        {
            continue;
        }
        let key = name_key(written);
        let begins_so =
            key.starts_with(|c: char| c.is_ascii_digit()) || Concept::SessionWord.strip_from(&key).is_some();
        let stands_apart = document
            .line_at(line.span.start.saturating_sub(2))
            .is_none_or(|above| above.span == line.span || !above.content.of(text).contains(char::is_alphanumeric))
            || Span::new(0, line.span.start).of(text).ends_with("\n\n");
        if begins_so
            && stands_apart
            && !written.ends_with('.')
            && (session_number(&key).is_some() || first_date(written).is_some())
        {
            entries.push(entry(LINE_LEVEL, line.span.start, line.content));
        }
    }
    entries.sort_by_key(|entry| entry.span.start);
    let mut open: Vec<usize> = Vec::new();
    for index in 0..entries.len() {
        let Some(&LogEntry { level, span, .. }) = entries.get(index) else { break };
        while let Some(ended) = open.pop_if(|outer| entries.get(*outer).is_some_and(|outer| outer.level >= level)) {
            entries.get_mut(ended).into_iter().for_each(|entry| entry.span.end = span.start);
        }
        open.push(index);
    }
    entries
}

pub(in crate::checkpoint) fn find(text: &str, document: &Document, format: &Format) -> Log {
    if !format.is_free_form {
        return Log::default();
    }
    let role = |entry: &LogEntry| format.sections.get(format.section_by_heading(entry.title.of(text))?.0)?.role;
    // By level, and by the words that a repeated section such as "Next steps (2026-03-01)" has in common.
    let mut groups: BTreeMap<(usize, String), Vec<LogEntry>> = BTreeMap::new();
    let (mut log, mut end_of_plans) = (Log::default(), 0);
    for (index, mut entry) in outline(text, document).into_iter().enumerate() {
        let (title, key) = (entry.title.of(text), name_key(entry.title.of(text)));
        let is_title = index == 0 && entry.level == 1 && entry.span.end == text.len();
        let dated = first_date(title);
        (entry.date, entry.number) = (dated.as_ref().map(|(_, date)| *date), session_number(&key));
        entry.part = part_number(&key);
        // The dates of a schedule are no sessions.
        if is_title || entry.span.start < end_of_plans {
            continue;
        } else if entry.date.is_none() && entry.number.is_none() {
            if Concept::EarlierHeading.is_among(&key) && key.split(' ').count() <= 5 && role(&entry) != Some(Role::Next)
            {
                log.earlier.push(entry);
            } else if Concept::RoadmapHeading.is_among(&key) && entry.level > 1 {
                end_of_plans = entry.span.end;
            }
            continue;
        }
        let before = dated.map(|(before, _)| before).unwrap_or_default();
        let is_session =
            entry.number.is_some() || !before.contains(char::is_alphabetic) || Concept::SessionWord.is_among(&before);
        let is_section = role(&entry).is_some_and(|role| role != Role::Goal && role != Role::State)
            && Concept::SessionWord.strip_from(&key).is_none()
            && key.starts_with(char::is_alphabetic);
        let kind = if is_session && !is_section { String::new() } else { before };
        if !kind.is_empty() || !is_section {
            groups.entry((entry.level, kind)).or_default().push(entry);
        }
    }
    log.earlier.extend(appended_handoffs(&groups));
    for ((_, kind), mut entries) in groups.into_iter().filter(|(_, entries)| entries.len() > 1).take(MAX_GROUPS) {
        log.tidy();
        entries.retain(|entry| !log.is_earlier(entry.span.start));
        let Some((newest, earlier)) = split_off_newest(entries) else { continue };
        if kind.is_empty() {
            log.newest.get_or_insert(newest);
        }
        log.earlier.extend(earlier);
    }
    log.tidy();
    log
}

/// A whole older handoff, with a title of its own, below or above entries of another level.
fn appended_handoffs(groups: &BTreeMap<(usize, String), Vec<LogEntry>>) -> Vec<LogEntry> {
    let sessions = || groups.iter().filter(|((_, kind), _)| kind.is_empty()).flat_map(|(_, entries)| entries);
    let Some(latest) = sessions().max_by_key(|entry| entry.date.map(|date| date.date)) else { return Vec::new() };
    let is_older = |entry: &&LogEntry| entry.date.zip(latest.date).is_some_and(|(own, latest)| own.date < latest.date);
    let titles = sessions().filter(|entry| entry.level == 1 && latest.level > 1 && !entry.span.overlaps(latest.span));
    titles.filter(is_older).copied().collect()
}

/// `None` unless there are several whose order is known. Of equals, all stay unless the file has a direction.
fn split_off_newest(mut entries: Vec<LogEntry>) -> Option<(LogEntry, Vec<LogEntry>)> {
    let count = |has: fn(&LogEntry) -> bool| entries.iter().filter(|entry| has(entry)).count();
    let goes_by_date = count(|entry| entry.date.is_some()) >= count(|entry| entry.number.is_some());
    entries.retain(|entry| if goes_by_date { entry.date.is_some() } else { entry.number.is_some() });
    let is_one_day = entries.iter().all(|entry| {
        entry.date.map(|date| date.date) == entries.first().and_then(|first| first.date).map(|date| date.date)
    });
    let order = |entry: &LogEntry| match entry.date {
        Some(date) if goes_by_date => {
            (Some(date.date), entry.number, date.time, if is_one_day { entry.part } else { None })
        }
        _ => (None, entry.number, None, None),
    };
    let (first, last) = (order(entries.first()?), order(entries.last()?));
    let latest = entries.iter().map(order).max()?;
    let mut equals = entries.iter().filter(|entry| order(entry) == latest);
    let newest = *if first < last { equals.next_back() } else { equals.next() }?;
    // Parts of one numbered session belong together.
    let is_directed = first != last && newest.number.is_none();
    entries.retain(|entry| order(entry) != latest || (is_directed && entry.span != newest.span));
    (!entries.is_empty()).then_some((newest, entries))
}
