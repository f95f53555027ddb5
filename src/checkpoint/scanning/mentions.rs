//! The paths, plans and ADRs that a checkpoint names.

use std::borrow::Cow;

use super::path_shape::{
    has_extension, has_separator, is_absolute, is_command, is_plausible, may_be_a_name, split_location,
};
use crate::checkpoint::{Checkpoint, Section};
use crate::formats::Role;
use crate::syntax::{InlineKind, Item, Line, LineKind, link_definition, table_cells, word_around};
use crate::text::{Span, is_blank};

/// How many words a path with spaces in it may have, outside a code span.
const MAX_PATH_WORDS: usize = 8;
const MAX_REACH_BYTES: usize = 300;

#[derive(Clone, Debug)]
pub struct PathMention {
    /// The path as written, without its line.
    pub span: Span,
    /// With `/` as its separator.
    pub path: String,
    pub line: Option<usize>,
    pub role: Option<Role>,
    pub is_link: bool,
    /// Begins an item, or a line that is in none.
    pub leads: bool,
}

/// `plan-N` or `ADR-N`.
#[derive(Clone, Copy, Debug)]
pub struct Id {
    pub span: Span,
    pub number: u64,
}

#[derive(Debug, Default)]
pub struct Mentions {
    pub paths: Vec<PathMention>,
    pub plans: Vec<Id>,
    pub adrs: Vec<Id>,
}

/// The number in a name such as `plan-040-export`.
pub fn plan_number(name: &str) -> Option<u64> {
    let (prefix, rest) = name.split_at_checked("plan-".len())?;
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = rest.get(..rest.len() - after.len())?;
    // `plan-2026-03-02` is a date.
    let is_date = digits.len() == 4 && crate::syntax::date::parse_timestamp(rest).is_ok();
    (prefix.eq_ignore_ascii_case("plan-") && !after.starts_with(char::is_alphanumeric) && !is_date)
        .then(|| digits.parse().ok())?
}

/// What is named in some whole paragraphs. The front matter belongs to the first one.
pub(in crate::checkpoint) fn find_in(checkpoint: &Checkpoint, paragraphs: Span) -> Mentions {
    let text = checkpoint.text.as_str();
    let mut finder = Finder { checkpoint, text, paths: Vec::new() };
    if paragraphs.start == 0 {
        for span in checkpoint.files_in_front_matter() {
            finder.add(span, true, Setting { role: Some(Role::Files), lead: Some(span.start), is_item: true });
        }
    }
    let own = checkpoint.own_part_of(paragraphs);
    let is_current = |line: &&Line| line.is_prose() && !checkpoint.log.is_earlier(line.span.start);
    for line in checkpoint.document.lines_in(own).iter().filter(is_current) {
        finder.scan_line(line, checkpoint.section_at(line.content.start));
    }
    let mut mentions = Mentions { paths: finder.paths, ..Mentions::default() };
    for dash in memchr::memchr_iter(b'-', own.of(text).as_bytes()).map(|dash| own.start + dash) {
        if !text.as_bytes().get(dash + 1).is_some_and(u8::is_ascii_digit) {
            continue;
        }
        let is_no_date = |id: &Id| {
            let line = checkpoint.document.line_at(id.span.start).map_or(id.span, |line| line.span);
            plan_number(line.from(id.span.start).of(text)).is_some()
        };
        mentions.plans.extend(id_at(checkpoint, dash, "plan").filter(is_no_date));
        mentions.adrs.extend(id_at(checkpoint, dash, "adr"));
    }
    mentions
}

fn id_at(checkpoint: &Checkpoint, dash: usize, prefix: &str) -> Option<Id> {
    let text = &checkpoint.text;
    let start =
        dash.checked_sub(prefix.len()).filter(|&start| Span::new(start, dash).of(text).eq_ignore_ascii_case(prefix))?;
    let digits = Span::all(text).from(dash + 1).of(text).split(|c: char| !c.is_ascii_digit()).next()?;
    let span = Span::new(start, dash + 1 + digits.len());
    let word = word_around(text, span);
    let (before, after) = (word.until(start).of(text), word.from(span.end).of(text));
    // In `[plan-12](plans/x.md)` the id is the link's text.
    let after = after.split(['`', ']']).next().unwrap_or(after);
    let is_part = before.ends_with(|c: char| c.is_alphanumeric() || "-./\\=#@".contains(c))
        || before.contains("://")
        || after.starts_with(char::is_alphanumeric)
        || has_separator(after)
        || after.contains(".md");
    let is_text = checkpoint.document.line_at(start).is_some_and(Line::is_prose)
        && !checkpoint.log.is_earlier(start)
        && checkpoint.document.inline_at(start).is_none_or(|inline| inline.kind == InlineKind::Code);
    (is_text && !is_part).then_some(Id { span, number: digits.parse().ok()? })
}

/// Separates words as a space does. Scripts without spaces run right up to a path.
fn breaks_word(c: char) -> bool {
    is_blank(c) || matches!(c, '|' | '—' | '–' | '→' | '\u{2e80}'..='\u{d7ff}' | '\u{ff00}'..='\u{ffef}')
}

/// Of `[guide]: docs/guide.md`.
fn defined_target(line: &str) -> Option<&str> {
    link_definition(line).filter(|label| !label.starts_with('^'))?;
    let rest = line.split_once("]: ")?.1.trim();
    let (target, title) = rest.split_once(' ').unwrap_or((rest, ""));
    (title.is_empty() || title.starts_with('"')).then_some(target)
}

struct Finder<'a> {
    checkpoint: &'a Checkpoint,
    text: &'a str,
    paths: Vec<PathMention>,
}

/// Where on a line a candidate stands.
#[derive(Clone, Copy)]
struct Setting {
    role: Option<Role>,
    /// Where the line's first word begins, behind any emphasis.
    lead: Option<usize>,
    is_item: bool,
}

impl Setting {
    fn leads(self, start: usize) -> bool {
        self.lead.is_some_and(|lead| start <= lead)
    }
}

impl Finder<'_> {
    fn scan_line(&mut self, line: &Line, section: Option<&Section>) {
        let text = self.text;
        let role = section.and_then(|section| section.role);
        let is_item = matches!(line.kind, LineKind::Item | LineKind::TableRow);
        if role == Some(Role::Servers)
            || !(has_separator(line.content.of(text))
                || line.content.of(text).contains(']')
                || matches!(role, Some(Role::Files | Role::Plans)))
        {
            return;
        }
        let first = if line.kind == LineKind::TableRow {
            table_cells(text, line.content).first().copied().unwrap_or(line.content)
        } else {
            line.content
        };
        let lead = (is_item || line.item.is_none()).then(|| first.trim_by(text, |c| matches!(c, '*' | '_')).start);
        let setting = Setting { role, lead, is_item };
        if let Some(target) = defined_target(line.content.of(text)) {
            return self.link(Span::locate(text, target), false, setting);
        }
        let inlines = self.checkpoint.document.inlines_in(line.content);
        let mut rest = line.content;
        for (index, inline) in inlines.iter().enumerate() {
            // A link's text is a label; its target is the path.
            let in_link_text = inlines.get(index + 1).is_some_and(
                |next| matches!(next.kind, InlineKind::Link { text_start } if text_start < inline.span.start),
            );
            let start = match inline.kind {
                InlineKind::Link { text_start } => text_start,
                _ => inline.span.start,
            };
            self.scan_words(rest.until(start), setting);
            rest = rest.from(inline.span.end);
            match inline.kind {
                _ if inline.span.start < line.content.start || in_link_text => {}
                InlineKind::Code => self.code_span(inline.inner, setting.leads(start), setting),
                InlineKind::Link { .. } => self.link(inline.inner, setting.leads(start), setting),
                InlineKind::Comment => {}
            }
        }
        self.scan_words(rest, setting);
    }

    fn link(&mut self, target: Span, leads: bool, setting: Setting) {
        let written = target.of(self.text);
        let (path, line) = split_location(written.split('?').next().unwrap_or(written));
        let path = path.split('#').next().unwrap_or(path);
        let decoded = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let decoded = decoded.strip_prefix("file://").unwrap_or(&decoded);
        let is_route = is_absolute(decoded) && !has_extension(decoded) && !self.names_folders();
        // `[text](url)` and `list[i](x)` are no links to files.
        let is_word = !has_separator(decoded) && !has_extension(decoded) && decoded.contains(char::is_lowercase);
        if is_plausible(decoded) && !is_route && !is_word {
            let span = Span::sized(target.start, path.len());
            self.paths.push(PathMention {
                span,
                path: decoded.replace('\\', "/"),
                line,
                role: setting.role,
                is_link: true,
                leads,
            });
        }
    }

    fn code_span(&mut self, inner: Span, leads: bool, setting: Setting) {
        let written = inner.of(self.text);
        if written.bytes().all(|byte| byte.is_ascii_graphic()) {
            return self.add(inner, leads, setting);
        }
        let first = written.split(is_blank).next().unwrap_or(written);
        let has_options = written
            .split(is_blank)
            .skip(1)
            .any(|word| (word.starts_with('-') && word.len() > 1) || word.starts_with(['/', '.', '\'', '&']));
        if has_extension(split_location(first).0) {
            self.add(Span::sized(inner.start, first.len()), leads, setting);
        } else if !has_options
            && (first == written || !is_command(first))
            && written.split(is_blank).count() <= MAX_PATH_WORDS
        {
            self.add(inner, leads, setting);
        }
    }

    fn scan_words(&mut self, stretch: Span, setting: Setting) {
        let text = self.text;
        if !has_separator(stretch.of(text))
            && (!setting.leads(stretch.start) || !matches!(setting.role, Some(Role::Files | Role::Plans)))
        {
            return;
        }
        let mut taken = stretch.start;
        for word in stretch.of(text).split(breaks_word).filter(|word| !word.is_empty()) {
            let span = Span::locate(text, word);
            let leads = setting.leads(span.start);
            if span.start < taken || !(leads || has_separator(word)) {
                continue;
            }
            if let Some(value) = ["href=\"", "src=\""].iter().find_map(|attribute| word.strip_prefix(attribute)) {
                self.link(Span::locate(text, value.split('"').next().unwrap_or(value)), false, setting);
                continue;
            }
            let mut span = self.unwrapped(span);
            if is_absolute(span.of(text)) {
                span = self.across_spaces(span, stretch);
                taken = span.end;
            }
            self.add(span, leads, setting);
        }
    }

    /// A word without the punctuation and emphasis around it.
    fn unwrapped(&self, word: Span) -> Span {
        let mut rest = word.of(self.text);
        for _ in 0..8 {
            let unbalanced = |open: char, close: char| rest.matches(open).count().cmp(&rest.matches(close).count());
            let mut shorter = rest
                .trim_end_matches(['.', ',', ';', ':', '!', '?', '"', '\'', '”', '’', '_', '*'])
                .trim_start_matches(['"', '\'', '“', '‘']);
            if let Some(bold) = shorter
                .strip_prefix("**")
                .filter(|bold| !bold.starts_with('/') || rest.contains("**") && rest.matches("**").count() > 1)
            {
                shorter = bold;
            } else if let Some(mark) = ['*', '_']
                .into_iter()
                .find(|&mark| rest.starts_with(mark) && rest.trim_end_matches(['.', ',', ':']).ends_with(mark))
            {
                shorter = shorter.trim_start_matches(mark);
            }
            for (open, close) in [('(', ')'), ('[', ']'), ('<', '>')] {
                let is_wrapped = shorter.starts_with(open) && shorter.ends_with(close);
                if is_wrapped || unbalanced(open, close).is_gt() {
                    shorter = shorter.strip_prefix(open).unwrap_or(shorter);
                }
                if is_wrapped || unbalanced(open, close).is_lt() {
                    shorter = shorter.strip_suffix(close).unwrap_or(shorter);
                }
            }
            if std::mem::replace(&mut rest, shorter).len() == shorter.len() {
                break;
            }
        }
        Span::locate(self.text, rest)
    }

    /// An absolute path goes on past a space if a later word continues it with a folder or an extension.
    fn across_spaces(&self, first: Span, stretch: Span) -> Span {
        let text = self.text;
        let mut path = first;
        let reach = Span::new(first.start, text.floor_char_boundary(stretch.end.min(first.end + MAX_REACH_BYTES)));
        for word in reach.of(text).split(' ').take(MAX_PATH_WORDS) {
            let longer = self.unwrapped(first.until(Span::locate(text, word).end));
            let is_new_clause = !word.contains(char::is_alphanumeric)
                || (is_absolute(word) && Span::locate(text, word).start > first.start)
                || word.contains("://");
            if is_new_clause || has_extension(split_location(path.of(text)).0) || word.contains('|') {
                break;
            } else if has_separator(word)
                || has_extension(longer.of(text))
                || !word.is_ascii() && longer.end < first.end + word.len()
            {
                path = longer;
            }
            if word.ends_with([',', ':', ';', '.']) {
                break;
            }
        }
        path
    }

    /// A briefing is read far from its project, so its absolute paths count without an extension too.
    fn names_folders(&self) -> bool {
        self.checkpoint.format.needs_absolute_paths
    }

    fn add(&mut self, candidate: Span, leads: bool, setting: Setting) {
        let written = candidate.of(self.text);
        if written.len() > 2048 {
            return;
        }
        let (path, line) = split_location(written);
        let length = path.len();
        let is_plan_ref = self.names_folders() && setting.role == Some(Role::Plans);
        let is_path = match (has_separator(path), has_extension(path)) {
            (true, true) => true,
            (true, false) => {
                self.names_folders()
                    && leads
                    && is_absolute(path)
                    && path.trim_end_matches('/').matches(['/', '\\']).count() > 1
            }
            (false, extension) => {
                extension && leads && (is_plan_ref || setting.is_item && setting.role == Some(Role::Files))
            }
        };
        // Markdown writers escape the underscores of a bare path.
        let path = if path.contains('\\') { Cow::Owned(path.replace("\\_", "_")) } else { Cow::Borrowed(path) };
        let is_issue = || written.rsplit_once('#').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
        if is_path && is_plausible(&path) && !is_issue() {
            let span = Span::sized(candidate.start, length);
            self.paths.push(PathMention {
                span,
                path: path.replace('\\', "/"),
                line,
                role: setting.role,
                is_link: false,
                leads,
            });
        }
    }
}

impl Checkpoint {
    /// The words such as `Makefile` that begin files items, in order. Only the disk can tell whether they are paths.
    pub fn files_without_extension(&self) -> Vec<PathMention> {
        let sections = self.sections.iter().filter(|section| section.role == Some(Role::Files));
        let mention = |item: &Item| {
            let word = self.raw(item.content).split(['`', '*', '|', ':', ' ']).find(|word| !word.is_empty())?;
            (!has_extension(word) && is_plausible(word) && !(self.format.needs_absolute_paths && is_absolute(word)))
                .then(|| PathMention {
                    span: Span::locate(&self.text, word),
                    path: word.replace('\\', "/"),
                    line: None,
                    role: Some(Role::Files),
                    is_link: false,
                    leads: true,
                })
        };
        sections.flat_map(|section| self.top_items(section)).filter_map(mention).collect()
    }

    /// Bare names of files, and what may be a folder. Only git's evidence that such a one existed makes it a path.
    pub fn possible_paths(&self) -> Vec<PathMention> {
        let lines = self.document.lines_in(self.own_text()).iter();
        let lines = lines
            .filter(|line| (line.is_prose() || line.kind == LineKind::Code) && !self.log.is_earlier(line.span.start));
        let words =
            lines.flat_map(|line| self.raw(line.content).split(|c| breaks_word(c) || "`*()[]\"',;".contains(c)));
        let (finder, known) =
            (Finder { checkpoint: self, text: &self.text, paths: Vec::new() }, &self.mentions().paths);
        let mention = |word: &str| {
            let path = split_location(finder.unwrapped(Span::locate(&self.text, word)).of(&self.text)).0;
            let span = Span::locate(&self.text, path);
            let is_known = known
                .get(known.partition_point(|other| other.span.end <= span.start))
                .is_some_and(|other| other.span.overlaps(span));
            (may_be_a_name(path)
                && !is_known
                && !is_absolute(path)
                && is_plausible(path)
                && !self.is_private(span.start))
            .then(|| PathMention {
                span,
                path: path.replace('\\', "/").trim_end_matches('/').to_owned(),
                line: None,
                role: self.role_at(span.start),
                is_link: false,
                leads: false,
            })
        };
        let begins_a_known_path = |word: &str| {
            let start = Span::locate(&self.text, word).start;
            known.binary_search_by_key(&start, |other| other.span.start).is_ok()
        };
        let words = words.filter(|word| word.contains(['.', '/']) || word.ends_with("file"));
        words.filter(|word| !begins_a_known_path(word)).filter_map(mention).collect()
    }

    /// The `#part` behind a path.
    pub fn fragment_of(&self, mention: &PathMention) -> Option<Span> {
        let rest = self.raw(Span::all(&self.text).from(mention.span.end)).strip_prefix('#')?;
        let name = rest.split(|c: char| !(c.is_alphanumeric() || "-_%".contains(c))).next()?;
        (!name.is_empty()).then(|| Span::locate(&self.text, name))
    }

    /// Other ways to read a mention whose spaces may or may not belong to the path.
    pub fn other_readings(&self, mention: &PathMention) -> Vec<String> {
        let text = &self.text;
        if mention.is_link {
            return Vec::new();
        }
        let Some(line) = self.document.line_at(mention.span.start) else {
            return Vec::new();
        };
        let path = mention.path.as_str();
        let shorter = path.match_indices(' ').filter_map(|(space, _)| {
            if is_absolute(path) {
                path.get(..space).filter(|head| !head.ends_with('/'))
            } else {
                path.get(space + 1..)
            }
        });
        let mut readings: Vec<String> = shorter.map(str::to_owned).collect();
        if self.document.inline_at(mention.span.start).is_none() {
            let near = Span::new(
                text.floor_char_boundary(mention.span.start.saturating_sub(200)).max(line.content.start),
                text.floor_char_boundary(mention.span.end + 200).min(line.content.end),
            );
            let starts = near
                .until(mention.span.start)
                .of(text)
                .rmatch_indices(' ')
                .map(|(space, _)| near.start + space + 1)
                .chain([near.start]);
            let ends = near
                .from(mention.span.end)
                .of(text)
                .match_indices(' ')
                .map(|(space, _)| mention.span.end + space)
                .chain([near.end]);
            let longer = starts
                .take(4)
                .map(|start| Span::new(start, mention.span.end))
                .chain(ends.take(4).map(|end| mention.span.until(end)));
            readings.extend(longer.map(|span| span.of(text).trim_end_matches(['.', ',', ':']).replace('\\', "/")));
        }
        readings.retain(|reading| reading != path && !reading.is_empty());
        readings
    }
}
