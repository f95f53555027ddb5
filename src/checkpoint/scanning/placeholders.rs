//! Template slots that were never filled in.

use std::collections::HashSet;

use crate::checkpoint::Checkpoint;
use crate::formats::FieldKind;
use crate::lexicon::Concept;
use crate::syntax::date::first_date;
use crate::syntax::{Field, Line, LineKind, is_html_element, label, name_key, table_cells};
use crate::text::{Span, is_blank, line_spans};

const MAX_SLOTS_A_LINE: usize = 20;
const MAX_SLOT_BYTES: usize = 600;
const MAX_PATTERNS: usize = 10;

/// Every placeholder outside code, in order.
pub fn find(checkpoint: &Checkpoint) -> Vec<Span> {
    let mut found = marked(checkpoint);
    found.extend(without_statuses(checkpoint, checkpoint.unfilled_slots()));
    found.extend(
        checkpoint
            .fields
            .iter()
            .filter(|field| !checkpoint.format.is_data && is_unfilled(checkpoint, field))
            .map(|field| field.span.trim_by(&checkpoint.text, |c| c == '"' || c == '\'')),
    );
    if checkpoint.format.is_free_form && !found.is_empty() {
        let patterns = patterns_to_copy(checkpoint);
        found.retain(|span| !patterns.iter().any(|pattern| pattern.contains(span.start)));
    }
    found.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}

/// The lines, cells and values in some whole paragraphs that hold only a placeholder.
pub(in crate::checkpoint) fn unfilled_slots_in(checkpoint: &Checkpoint, paragraphs: Span) -> Vec<Span> {
    let mut found = Vec::new();
    for line in checkpoint.document.lines_in(checkpoint.own_part_of(paragraphs)).iter().filter(|line| line.is_prose()) {
        match line.kind {
            LineKind::TableHeader => {}
            LineKind::TableRow => {
                let cells = table_cells(&checkpoint.text, line.content).into_iter();
                found.extend(cells.filter_map(|cell| in_slot(checkpoint, cell, false)));
            }
            _ => on_line(checkpoint, line, &mut found),
        }
    }
    found
}

/// In a table's column of statuses, TODO is one.
fn without_statuses(checkpoint: &Checkpoint, slots: &[Span]) -> Vec<Span> {
    if !slots.iter().any(|slot| checkpoint.raw(*slot) == "TODO") {
        return slots.to_vec();
    }
    let mut statuses = HashSet::new();
    let mut status_column = None;
    for line in &checkpoint.document.lines {
        let cells = || table_cells(&checkpoint.text, line.content).into_iter();
        match (line.kind, status_column) {
            (LineKind::TableHeader, _) => {
                status_column = cells().position(|cell| Concept::StatusLabel.has(&name_key(checkpoint.raw(cell))));
            }
            (LineKind::TableRow, Some(column)) => statuses.extend(cells().nth(column)),
            _ => {}
        }
    }
    slots.iter().copied().filter(|slot| checkpoint.raw(*slot) != "TODO" || !statuses.contains(slot)).collect()
}

/// What stands below a heading such as "Entry template" is meant to have slots.
fn patterns_to_copy(checkpoint: &Checkpoint) -> Vec<Span> {
    let headings = &checkpoint.document.headings;
    let named = headings.iter().enumerate().filter(|(_, heading)| {
        heading.level > 1 && Concept::TemplateHeading.fits(&name_key(checkpoint.raw(heading.title)))
    });
    let stretches = named.take(MAX_PATTERNS).map(|(index, heading)| {
        let next = headings.iter().skip(index + 1).find(|other| other.level <= heading.level);
        heading.span.until(next.map_or(checkpoint.text.len(), |next| next.span.start))
    });
    stretches.collect()
}

/// Whether `content` is a placeholder and nothing else.
pub fn is_only_placeholder(checkpoint: &Checkpoint, content: Span) -> bool {
    in_slot(checkpoint, content, false).is_some()
}

pub fn is_unfilled(checkpoint: &Checkpoint, field: &Field) -> bool {
    let value = field.value.as_str();
    let kind =
        checkpoint.format.fields.iter().find(|spec| spec.keys().any(|key| key == field.key)).map(|spec| spec.kind);
    let is_bare_list = checkpoint.raw(field.span).starts_with('[')
        && (value.contains([',', '"', '\'']) || kind.is_none() && field.key.ends_with('s'));
    let is_choice = value.contains('|')
        && value.split('|').all(|choice| {
            !choice.trim().is_empty() && choice.trim().chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        });
    let is_unexpanded = value.starts_with("$(") && value.ends_with(')');
    let is_status = matches!(kind, Some(FieldKind::Status(&[]))) && value == "TODO";
    !is_bare_list
        && !is_status
        && (is_choice || is_unexpanded || is_pattern(value) || is_stand_in(checkpoint, value, true))
}

/// `[TODO: words]`, `[AI: words]` and the slots of a team's template, wherever they stand.
fn marked(checkpoint: &Checkpoint) -> Vec<Span> {
    let text = checkpoint.own_text().of(&checkpoint.text);
    let mut found = Vec::new();
    for start in memchr::memchr_iter(b'[', text.as_bytes()) {
        let rest = Span::new(start, text.floor_char_boundary(start + MAX_SLOT_BYTES)).of(text);
        let Some(words) = rest.strip_prefix("[TODO:").or_else(|| rest.strip_prefix("[AI:")) else { continue };
        let Some((words, after)) = words.split_once(']') else { continue };
        let is_one_paragraph = line_spans(words).skip(1).all(|line| !line.trim(words).is_empty());
        if words.contains(char::is_alphanumeric) && !after.starts_with('(') && is_one_paragraph {
            found.push(Span::new(start, Span::locate(text, after).start));
        }
    }
    for slot in checkpoint.format.template.iter().flat_map(|(_, slots)| slots) {
        let survivors = memchr::memmem::find_iter(text.as_bytes(), slot).map(|start| Span::sized(start, slot.len()));
        found.extend(survivors.filter(|span| text.as_bytes().get(span.end) != Some(&b'(')));
    }
    found.retain(|span| checkpoint.document.is_prose(span.start));
    found
}

/// Rules most lines out at once. A placeholder has a bracket, an ellipsis or two capitals in a row, or is `Xh Ym`.
fn may_hold_a_slot(line: &str) -> bool {
    let is_tell = |first: u8, second: u8| {
        matches!(first, b'[' | b'{' | b'<' | b'X' | 0x80..)
            | ((first == b'.') & (second == b'.'))
            | (first.is_ascii_uppercase() & second.is_ascii_uppercase())
    };
    // Without an early return, the compiler compares many bytes at a time.
    let (firsts, seconds) = (line.as_bytes(), line.as_bytes().get(1..).unwrap_or_default());
    firsts.iter().zip(seconds).fold(false, |has_tell, (&first, &second)| has_tell | is_tell(first, second))
}

fn on_line(checkpoint: &Checkpoint, line: &Line, found: &mut Vec<Span>) {
    let text = &checkpoint.text;
    if !may_hold_a_slot(line.content.of(text)) {
        return;
    }
    let comment = checkpoint
        .document
        .inlines_in(line.content)
        .last()
        .filter(|inline| inline.kind == crate::syntax::InlineKind::Comment && inline.span.end >= line.content.end);
    let content = line.content.until(comment.map_or(line.content.end, |comment| comment.span.start)).trim(text);
    let is_heading = line.kind == LineKind::Heading;
    // "## TODO" is a section, and "## [Unreleased work]" may be one.
    if !is_heading && let Some(whole) = in_slot(checkpoint, content, false) {
        return found.push(whole);
    }
    if let Some(label) = label(text, content).filter(|label| !label.value.is_empty()) {
        let describes_format =
            || name_key(checkpoint.raw(label.name)).split(' ').any(|word| Concept::PatternLabel.has(word));
        let is_status = || {
            checkpoint.format.is_lenient
                && checkpoint.raw(label.value) == "TODO"
                && name_key(checkpoint.raw(label.name)) == "status"
        };
        if let Some(slot) = in_slot(checkpoint, label.value, true)
            && !describes_format()
            && !is_status()
        {
            found.push(slot);
        }
    }
    found.extend(slots_within(checkpoint, content));
    if line.kind == LineKind::Item && !content.of(text).is_ascii() {
        let written = content.of(text);
        let sides = written
            .match_indices('—')
            .find(|&(dash, _)| written.get(..dash).is_some_and(|left| left.ends_with(is_blank)));
        if let Some(dash) = sides.map(|(dash, _)| content.start + dash) {
            let (left, right) = (content.until(dash), content.from(dash + '—'.len_utf8()));
            // "TODO — add retries" is a task.
            found.extend(
                in_slot(checkpoint, left.trim(text), false)
                    .filter(|left| !checkpoint.raw(*left).starts_with(char::is_alphabetic)),
            );
            found.extend(in_slot(checkpoint, right.trim(text), false));
        }
    }
}

/// Slots that share their line with other words: `Task 1: [name] - Done`, `[Blocker 1]: [status]`, `to [your host]`.
fn slots_within(checkpoint: &Checkpoint, content: Span) -> Vec<Span> {
    let (text, written) = (&checkpoint.text, checkpoint.raw(content));
    let mut slots = Vec::new();
    for start in memchr::memchr_iter(b'[', written.as_bytes()).take(MAX_SLOTS_A_LINE) {
        let (before, rest) = written.split_at(start);
        let Some((bracketed, after)) = rest
            .get(..rest.floor_char_boundary(MAX_SLOT_BYTES))
            .and_then(|near| near.find(']'))
            .map(|end| rest.split_at(end + 1))
        else {
            break;
        };
        let (span, lead, trail) =
            (Span::locate(text, bracketed), before.trim_end_matches([' ', '*']), after.trim_start_matches('*'));
        let stands_alone = !before.ends_with(|c: char| !is_blank(c) && c != '*')
            && !after.starts_with(|c: char| c.is_alphanumeric() || "([".contains(c));
        if !stands_alone || !checkpoint.document.is_prose(span.start) || !is_stand_in(checkpoint, bracketed, true) {
            continue;
        }
        let (key, fills_a_part) =
            (name_key(bracketed), trail.is_empty() || [" - ", " — ", " – "].iter().any(|dash| trail.starts_with(dash)));
        let is_value = lead.ends_with(':')
            && fills_a_part
            && !name_key(lead).split(' ').any(|word| Concept::PatternLabel.has(word));
        // `[Step 2]: Run it` is a label that somebody meant.
        let is_name = lead.is_empty()
            && trail
                .strip_prefix(':')
                .is_some_and(|value| is_stand_in(checkpoint, value.trim_matches([' ', '*']), true));
        let is_told = key.contains(' ')
            && Concept::SlotTell.is_among(&key)
            && !before.ends_with(['"', '\''])
            && !checkpoint.format.is_lenient;
        if is_value || is_name || is_told {
            slots.push(span);
        }
    }
    slots
}

fn in_slot(checkpoint: &Checkpoint, slot: Span, is_labelled: bool) -> Option<Span> {
    let span = slot.trim_by(&checkpoint.text, |c| c == '*' || c == '_');
    let value = checkpoint.raw(span);
    (value.len() <= MAX_SLOT_BYTES
        && (is_stand_in(checkpoint, value, is_labelled) || is_pattern(value))
        && checkpoint.document.is_prose(span.start))
    .then_some(span)
}

/// `YYYY-MM-DD`, `HH:MM`, `Xh Ym` and their combinations.
fn is_pattern(value: &str) -> bool {
    let is_timestamp = (value.starts_with("YYYY-MM-DD") || value.starts_with("HH:MM"))
        && value.chars().all(|c| "YMDHSTZms:-_".contains(c) || is_blank(c));
    is_timestamp || (value.starts_with("Xh") && value.split(is_blank).eq(["Xh", "Ym"]))
}

fn is_stand_in(checkpoint: &Checkpoint, value: &str, is_labelled: bool) -> bool {
    if matches!(value, "TODO" | "FIXME" | "XXX" | "..." | "…") {
        return true;
    }
    let Some((open, close)) = [('[', ']'), ('{', '}'), ('<', '>')]
        .into_iter()
        .find(|&(open, close)| value.starts_with(open) && value.ends_with(close))
    else {
        return false;
    };
    let inner = value.get(1..value.len() - 1).unwrap_or_default();
    if let Some(variable) = inner.strip_prefix('{').and_then(|inner| inner.strip_suffix('}'))
        && open == '{'
    {
        return !variable.contains("}}");
    }
    let mut words = inner.split(is_blank).filter(|word| !word.is_empty());
    let first = words.next().unwrap_or_default();
    if words.next().is_none() {
        let names_a_slot = || {
            open == '['
                && inner.split('/').all(|word| Concept::SlotWord.has(word))
                && !is_defined_link(checkpoint, value)
        };
        return checkpoint.format.slot_words.split(' ').any(|slot| slot == value) || (is_labelled && names_a_slot());
    }
    if open == '[' && is_numbered_slot(inner) {
        return !is_defined_link(checkpoint, value);
    }
    let is_list = inner.contains(',')
        && inner.split(',').all(|part| part.split_whitespace().count() <= if is_labelled { 2 } else { 1 });
    let is_other_syntax = match open {
        '[' => {
            let key = name_key(inner);
            inner.starts_with(['"', '\'', '{', '^', '!'])
                || Concept::AbsentValueOpening.strip_from(&key).is_some()
                || first_date(inner).is_some()
                || has_clock_time(inner)
                || is_code(inner)
                || Concept::BracketedTag.has(&key)
                || Concept::DebtGroup.has(&key)
                || is_defined_link(checkpoint, value)
        }
        '{' => inner.starts_with(is_blank) || inner.starts_with(['"', '\'', '%', '/']) || first.ends_with(':'),
        _ => {
            inner.starts_with(['!', '?', '/', '%', '-'])
                || inner.contains('=')
                || inner.ends_with('/')
                || (is_html_element(first)
                    && inner.split_whitespace().count() == 2
                    && first.len() > 1
                    && inner.ends_with("open"))
        }
    };
    let is_one_bracket = !inner.contains([open, close]);
    is_one_bracket
        && inner.split(is_blank).filter(|word| word.contains(char::is_alphabetic)).count() > 1
        && !is_list
        && !is_other_syntax
}

/// An expression such as `[...new Set(ids)]` or `[x for x in f(y)]`, written without backticks.
fn is_code(words: &str) -> bool {
    let has_call = words
        .match_indices('(')
        .filter_map(|(start, _)| words.split_at_checked(start))
        .any(|(name, rest)| name.ends_with(|c: char| c.is_ascii_alphanumeric()) && !rest.starts_with("(s)"));
    has_call || ["=>", "==", "&&"].iter().any(|operator| words.contains(operator))
}

/// A slot asks for a time, and has none.
fn has_clock_time(words: &str) -> bool {
    words.as_bytes().windows(4).any(|four| matches!(four, [b'0'..=b'9', b':', b'0'..=b'9', b'0'..=b'9']))
}

/// "Blocker 1". The number of a session or an issue is a real one.
fn is_numbered_slot(inner: &str) -> bool {
    inner.split_once(' ').is_some_and(|(word, number)| {
        ["1", "2", "3", "N", "X"].contains(&number) && Concept::NumberedSlotWord.has(&word.to_lowercase())
    })
}

fn is_defined_link(checkpoint: &Checkpoint, value: &str) -> bool {
    checkpoint.link_labels().contains(&value.to_lowercase())
}
