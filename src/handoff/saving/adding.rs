//! Adds to a checkpoint: nothing is replaced but the goal, nothing is said twice, and what is done is no longer a step.

use std::collections::HashSet;

use super::{slug, update};
use crate::checkpoint::debt::{Keywords, key};
use crate::checkpoint::{Checkpoint, Entry, Section, Style, says_none, step_title};
use crate::formats::{Format, Role};
use crate::handoff::content::{Part, Parts};
use crate::lexicon::Concept;
use crate::syntax::{Document, Item, Line, LineKind, bold_line, escape, list_marker};
use crate::text::{Edit, Span, printable, shorten, whole_lines};

pub fn with_added(checkpoint: Checkpoint, parts: &Parts, warnings: &mut Vec<String>) -> Checkpoint {
    let format = checkpoint.format.clone();
    let mut checkpoint = without_done_steps(checkpoint, &format, parts, warnings);
    let mut others = Parts::default();
    for part in &parts.sections {
        let is_updated_as_ever = matches!(part.role(&format), Some(Role::Goal | Role::Notes | Role::Debt));
        let edits = if part.role(&format) == Some(Role::Next) && format.is_lenient {
            hiding_no_step(&checkpoint, part)
        } else {
            update::section_for(&checkpoint, part, 0)
                .map(|section| addition(&checkpoint, section, part))
                .map(Vec::from_iter)
        };
        match edits {
            Some(edits) if !is_updated_as_ever => checkpoint = checkpoint.edited(&edits),
            _ => others.sections.push(part.clone()),
        }
    }
    update::with_parts(checkpoint, &others)
}

/// Closes the steps that `parts`, which are sorted for `format`, list as done.
pub fn without_done_steps(
    mut checkpoint: Checkpoint,
    format: &Format,
    parts: &Parts,
    warnings: &mut Vec<String>,
) -> Checkpoint {
    let done = parts.of_role(format, Role::Done).into_iter().flat_map(|part| &part.pieces);
    for block in done.flat_map(|(_, text)| blocks(text)) {
        checkpoint = with_step_closed(checkpoint, &block.text, warnings);
    }
    checkpoint
}

/// A step that was only guessed, such as a lone command, is no longer read once there is a list. It joins that list.
fn hiding_no_step(checkpoint: &Checkpoint, part: &Part) -> Option<Vec<Edit>> {
    let edits = beside_other_steps(checkpoint, part)?;
    let after: HashSet<String> = checkpoint.edited(&edits).next_steps().iter().map(|step| key(&step.text)).collect();
    let hidden = checkpoint.next_steps().into_iter().filter(|step| !after.contains(&key(&step.text)));
    let mut pieces: Vec<(usize, String)> = hidden.map(|step| (0, escape::item("-", &step.text))).collect();
    if pieces.is_empty() {
        return Some(edits);
    }
    pieces.extend(part.pieces.iter().cloned());
    beside_other_steps(checkpoint, &Part { pieces, ..part.clone() })
}

/// A free-form file's steps are read from the best place that has any, so new ones in a better place would hide them.
fn beside_other_steps(checkpoint: &Checkpoint, part: &Part) -> Option<Vec<Edit>> {
    let has_titles = |section: &Section| !checkpoint.titled_steps_with_done(section).is_empty();
    let first = checkpoint.sections_of(Role::Next).first().copied();
    let named = update::section_for(checkpoint, part, 0);
    let section = if first.is_some_and(has_titles) {
        first
    } else if checkpoint.open_entries(Role::Next).is_empty() {
        if let Some(last) = checkpoint.document.items.iter().rfind(|item| item.checked == Some(false)) {
            return Some(boxes_after(checkpoint, last, part));
        }
        named
    } else {
        named.filter(|section| !has_titles(section)).or(first)
    };
    Some(addition(checkpoint, section?, part).into_iter().collect())
}

/// Unticked boxes at the end of the list that holds `item`.
fn boxes_after(checkpoint: &Checkpoint, item: &Item, part: &Part) -> Vec<Edit> {
    let parent = |item: &&Item| checkpoint.document.items.get(item.parent?);
    let top = std::iter::successors(Some(item), parent).last().unwrap_or(item);
    let mut known: HashSet<String> = checkpoint.next_steps().iter().map(|step| key(&step.text)).collect();
    let mut text = String::new();
    for block in part.pieces.iter().flat_map(|(_, text)| blocks(text)) {
        if !says_none(&block.text) && known.insert(key(&block.text)) {
            let step = list_marker(block.markdown).map_or(block.markdown, |(_, rest)| rest).trim_start();
            text += &format!("\n- [ ] {}", step.strip_prefix("[ ] ").unwrap_or(step));
        }
    }
    vec![Edit::insert(top.span.trim(&checkpoint.text).end, text)]
}

/// A top-level item with all that is nested in it, or a paragraph.
struct Block<'a> {
    markdown: &'a str,
    /// Without its marker, on one line.
    text: String,
}

fn blocks(markdown: &str) -> Vec<Block<'_>> {
    let document = Document::plain(markdown);
    let mut spans: Vec<(Span, Span)> = Vec::new();
    let mut is_after_blank = true;
    for line in &document.lines {
        let begins_item =
            line.kind == LineKind::Item && document.item_of(line).is_some_and(|item| item.parent.is_none());
        let begins_paragraph = is_after_blank && line.item.is_none() && line.kind != LineKind::Code;
        is_after_blank = line.kind == LineKind::Blank;
        match spans.last_mut() {
            _ if is_after_blank => {}
            Some((whole, _)) if !begins_item && !begins_paragraph => whole.end = line.span.end,
            _ => spans.push((line.span, line.content)),
        }
    }
    let block = |(whole, first): (Span, Span)| Block {
        markdown: whole.of(markdown),
        text: whole.from(first.start).of(markdown).split_whitespace().collect::<Vec<_>>().join(" "),
    };
    spans.into_iter().map(block).collect()
}

/// What of `part` the section does not say yet, in the manner of its list.
fn addition(checkpoint: &Checkpoint, section: &Section, part: &Part) -> Option<Edit> {
    let written = checkpoint.written_body(section);
    let existing = checkpoint.raw(written);
    let is_open_step = |block: &Block| !block.markdown.contains("[x]") && !block.text.starts_with("~~");
    // A step that was closed can be needed again.
    let known = blocks(existing).into_iter().filter(|block| section.role != Some(Role::Next) || is_open_step(block));
    let mut known: HashSet<String> = known.map(|block| key(&block.text)).collect();
    let mut news: Vec<Block> = part.pieces.iter().flat_map(|(_, text)| blocks(text)).collect();
    news.retain(|block| !says_none(&block.text) && known.insert(key(&block.text)));
    if news.is_empty() {
        return None;
    }
    let is_unwritten =
        checkpoint.section_entries(section).is_empty() && (says_none(existing) || existing.trim().starts_with("[TODO"));
    if !is_unwritten && let Some(edit) = beside_other_than_a_list(checkpoint, section, &news) {
        return Some(edit);
    }
    let written = before_subheadings(checkpoint, written);
    let last = checkpoint
        .top_items(section)
        .take_while(|item| item.span.start < written.end)
        .last()
        .filter(|item| item.span.end >= written.end);
    let last = last.and_then(|item| Some((item, list_marker(checkpoint.raw(item.span).trim_start())?.0)));
    let mut text = String::new();
    let mut number = last.and_then(|(_, marker)| marker.trim_end_matches(['.', ')']).parse::<usize>().ok());
    let mut is_in_list = last.is_some();
    for block in news {
        let item = list_marker(block.markdown);
        text += if is_in_list && item.is_some() { "\n" } else { "\n\n" };
        is_in_list = item.is_some();
        let (Some((own_marker, rest)), Some((last, last_marker))) = (item, last) else {
            text += block.markdown;
            continue;
        };
        number = number.map(|number| number + 1);
        let marker = number.map_or_else(
            || last_marker.to_owned(),
            |number| format!("{number}{}", if last_marker.ends_with(')') { ')' } else { '.' }),
        );
        let indent =
            checkpoint.raw(whole_lines(&checkpoint.text, last.span)).split(|c| c != ' ').next().unwrap_or_default();
        let wants_box = last.checked.is_some() && section.role == Some(Role::Next) && !rest.starts_with(" [");
        let deeper = " ".repeat(indent.len() + marker.len().saturating_sub(own_marker.len()));
        text += &format!(
            "{indent}{marker}{}{}",
            if wants_box { " [ ]" } else { "" },
            rest.replace('\n', &format!("\n{deeper}"))
        );
    }
    Some(match last {
        _ if is_unwritten => checkpoint.replace_body(section, text.trim_start()),
        Some(_) => Edit::insert(written.end, text),
        None if written != checkpoint.written_body(section) => checkpoint.insert_block(written.end, text.trim_start()),
        None => checkpoint.append_to(section, text.trim_start()),
    })
}

/// Below a heading such as "Rejected", a new item would mean something else.
fn before_subheadings(checkpoint: &Checkpoint, written: Span) -> Span {
    let is_heading = |line: &&Line| {
        line.item.is_none()
            && (line.kind == LineKind::Heading
                || (line.is_prose() && bold_line(checkpoint.raw(line.content)).is_some()))
    };
    let Some(first) = checkpoint.document.lines_in(written).iter().find(is_heading) else { return written };
    let before = written.until(first.span.start);
    before.until(before.start + checkpoint.raw(before).trim_end().len())
}

/// Where steps are headings, paragraphs or the rest of a label's line, a list beside them would hide them.
fn beside_other_than_a_list(checkpoint: &Checkpoint, section: &Section, news: &[Block]) -> Option<Edit> {
    let written = checkpoint.written_body(section);
    let titles = if section.role == Some(Role::Next) && checkpoint.format.is_lenient {
        checkpoint.titled_steps_with_done(section)
    } else {
        Vec::new()
    };
    if let Some(last) = titles.last() {
        let marks = checkpoint.raw(last.span).split(|c| c != '#').next().unwrap_or_default();
        let title = |(block, number): (&Block, usize)| {
            if marks.is_empty() {
                format!("**{number}. {}**", block.text)
            } else {
                format!("{marks} {number}. {}", block.text)
            }
        };
        return Some(
            checkpoint
                .append_to(section, &news.iter().zip(titles.len() + 1..).map(title).collect::<Vec<_>>().join("\n\n")),
        );
    }
    if checkpoint.document.items_in(written).iter().any(|item| item.span.start >= written.start) || written.is_empty() {
        return None;
    }
    if section.style == Style::Label {
        let old = checkpoint.raw(written).split_whitespace().collect::<Vec<_>>().join(" ");
        let items: Vec<String> =
            [&old].into_iter().chain(news.iter().map(|block| &block.text)).map(|text| format!("- {text}")).collect();
        return Some(checkpoint.replace_body(section, &items.join("\n")));
    }
    let is_read_as_a_list = matches!(section.role, Some(Role::Next | Role::Blocked | Role::Done | Role::Plans));
    let paragraphs: Vec<&str> = news.iter().map(|block| block.text.as_str()).collect();
    (is_read_as_a_list && !checkpoint.section_entries(section).is_empty())
        .then(|| checkpoint.append_to(section, &paragraphs.join("\n\n")))
}

/// A step is named by its text, by the same words in another tense, or by a telling part that no other step has.
fn with_step_closed(checkpoint: Checkpoint, done: &str, warnings: &mut Vec<String>) -> Checkpoint {
    let steps = checkpoint.next_steps_with_repeats();
    let (exact, stems) = (key(done), stems_in_order(done));
    let matching = |is_match: &dyn Fn(&Entry) -> bool| steps.iter().filter(|step| is_match(step)).collect::<Vec<_>>();
    let mut named = matching(&|step| key(&step.text) == exact);
    let is_exact = !named.is_empty();
    if named.is_empty() && !stems.is_empty() {
        named = matching(&|step| stems_in_order(&step.text) == stems);
    }
    if named.is_empty() {
        named = matching(&|step| is_named_in_part(&step.text, done));
    }
    let Some(first) = named.first() else {
        // `resume` numbers the steps, but the numbers shift as steps are closed.
        if done.parse::<usize>().is_ok_and(|number| (1..=steps.len()).contains(&number)) {
            warnings.push(format!("\"{done}\" closed no step; name a step by its words, not by its number"));
        }
        return checkpoint;
    };
    let quoted = |text: &str| printable(&shorten(text, 60));
    if named.iter().any(|step| key(&step.text) != key(&first.text)) {
        warnings.push(format!(
            "\"{}\" could mean several steps, so it closed none",
            quoted(&crate::syntax::secrets::mask(done))
        ));
        return checkpoint;
    }
    if !is_exact {
        warnings.push(format!("the step \"{}\" was closed as done", quoted(&first.text)));
    }
    let edits: Vec<Edit> = named.iter().flat_map(|step| closing(&checkpoint, step, is_exact)).collect();
    checkpoint.edited(&edits)
}

/// The same for "Add the retries" and "Added retries", but not for "Move A to B" and "Move B to A".
fn stems_in_order(text: &str) -> Vec<Keywords> {
    // A capital letter is a name, though it may be spelt like an article.
    let named = step_title(text).split(' ').map(|word| {
        if word.len() == 1 && word.chars().all(char::is_uppercase) { format!("letter{word}x") } else { word.to_owned() }
    });
    let words = slug::words(&named.collect::<Vec<_>>().join(" "));
    words.iter().map(|word| Keywords::of(word)).filter(|stem| *stem != Keywords::of("")).collect()
}

/// By what stands before its colon or dash, or by at least half of its words. "Deploy" does not name "Do not deploy".
fn is_named_in_part(step: &str, done: &str) -> bool {
    let (all, part) = (slug::words(step), slug::words(done));
    let head = slug::words(step.split([':', '—', '(']).next().unwrap_or(step));
    let is_negated = |words: &[String]| {
        words.iter().any(|word| Concept::Negation.has(word) || Concept::ProhibitionOpening.has(word))
    };
    let is_most = part.len() * 2 >= all.len() && all.windows(part.len().max(1)).any(|run| run == part);
    !part.is_empty() && (head == part || is_most) && is_negated(&all) == is_negated(&part)
}

/// A step that says no more than what is now listed as done is removed. Any other keeps its text.
fn closing(checkpoint: &Checkpoint, step: &Entry, is_exact: bool) -> Vec<Edit> {
    let is_one_line = step.span.trim(&checkpoint.text).end <= step.content.end;
    let has_box = checkpoint.raw(step.span.until(step.content.start)).contains("[ ]");
    let section = checkpoint.section_at(step.content.start).filter(|section| section.body.contains(step.content.start));
    let (Some(section), true) = (section, is_exact && is_one_line && !has_box) else { return checkpoint.resolve(step) };
    if checkpoint.written_body(section).trim(&checkpoint.text) == step.span.trim(&checkpoint.text) {
        return vec![checkpoint.replace_body(section, "None")];
    }
    if !step.is_item {
        return checkpoint.resolve(step);
    }
    let mut edits = vec![Edit::delete(whole_lines(&checkpoint.text, step.span))];
    let number_of = |span: Span| {
        let digits = list_marker(checkpoint.raw(span).trim_start())?.0.trim_end_matches(['.', ')']);
        Some((Span::locate(&checkpoint.text, digits), digits.parse::<usize>().ok()?))
    };
    if number_of(step.span).is_some() {
        let later = checkpoint
            .top_items(section)
            .filter(|item| item.span.start > step.span.start)
            .map_while(|item| number_of(item.span));
        edits.extend(
            later.filter(|(_, number)| *number > 1).map(|(span, number)| Edit::replace(span, (number - 1).to_string())),
        );
    }
    edits
}
