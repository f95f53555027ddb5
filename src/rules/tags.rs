//! The closing and the order of tags.

use super::{Context, Fix, Report, Rule, Scope};
use crate::checkpoint::{Section, Style};
use crate::formats::{Level, Requirement};
use crate::text::{Edit, apply_edits};

pub const UNCLOSED_TAG: Rule = Rule {
    id: "unclosed-tag",
    level: Level::Warning,
    levels: "",
    what: "Some tags are closed and this one is not. A file that closes none is fine.",
    why: "A reader that pairs tags takes the following sections for part of this one.",
    remedy: "Close it (safe fix).",
    scope: Scope::Structure,
    check: unclosed_tag,
};

fn unclosed_tag(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    let unclosed = checkpoint.sections.iter().filter(|section| section.style == Style::Tag { closed: false });
    for section in unclosed.take(if checkpoint.closes_tags() { Report::LIMIT + 1 } else { 0 }) {
        let name = checkpoint.raw(section.name);
        let end = checkpoint.written_body(section).end;
        let fix = Fix::safe(
            format!("Close <{name}>"),
            Edit::insert(end, format!("{}\n</{name}>", checkpoint.fence_to_close(end))),
        );
        report.add(section.head, format!("<{name}> is not closed, though other tags are; add </{name}>")).with_fix(fix);
    }
}

pub const SECTION_ORDER: Rule = Rule {
    id: "section-order",
    level: Level::Warning,
    levels: "",
    what: "A briefing's tags are out of order.",
    why: "Its reader takes it from the top, goal first.",
    remedy: "Reorder them (safe fix).",
    scope: Scope::Structure,
    check: section_order,
};

fn section_order(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    if !checkpoint.format.is_ordered {
        return;
    }
    let mut written: Vec<&Section> = Vec::new();
    for section in checkpoint
        .sections
        .iter()
        .filter(|section| checkpoint.spec(section).is_some_and(|spec| spec.requirement != Requirement::Extra))
    {
        // A repeated section has a finding of its own.
        if written.iter().all(|earlier| earlier.spec != section.spec) {
            written.push(section);
        }
    }
    let Some((before, misplaced)) =
        written.iter().zip(written.iter().skip(1)).find(|(before, section)| section.spec < before.spec)
    else {
        return;
    };
    let extent = |section: &Section| match section.style {
        // Loose text behind a tag is about that tag, and moves with it.
        Style::Tag { closed: true } => {
            let starts = checkpoint
                .sections
                .iter()
                .map(|other| other.head.start)
                .chain(checkpoint.stamp_comment().map(|(stamp, _)| stamp.start));
            section
                .head
                .until(starts.filter(|&start| start >= section.end).min().unwrap_or(checkpoint.text.len()))
                .trim(&checkpoint.text)
        }
        _ => section.head.until(checkpoint.written_body(section).end).trim(&checkpoint.text),
    };
    let mut ordered = written.clone();
    ordered.sort_by_key(|section| section.spec);
    let swaps: Vec<Edit> = written
        .iter()
        .zip(&ordered)
        .filter(|(a, b)| a.spec != b.spec)
        .map(|(place, section)| Edit::replace(extent(place), checkpoint.raw(extent(section))))
        .collect();
    // Sections that share a line, or lie one inside another, cannot be moved blindly.
    let reordered = crate::checkpoint::Checkpoint::read(apply_edits(&checkpoint.text, &swaps), &checkpoint.format);
    let is_intact = ordered.iter().all(|section| {
        reordered.sections.iter().any(|moved| {
            moved.spec == section.spec
                && reordered
                    .raw(moved.body)
                    .split_whitespace()
                    .take_while(|word| *word != "<!--")
                    .eq(checkpoint.raw(section.body).split_whitespace().take_while(|word| *word != "<!--"))
        })
    });
    let fix =
        is_intact.then(|| Fix::new("Put the sections in order", super::Safety::Safe, super::FixAction::Edits(swaps)));
    let message = format!(
        "<{}> belongs before <{}>; put the tags in order",
        checkpoint.quote(misplaced.name),
        checkpoint.quote(before.name)
    );
    report.add(misplaced.head.trim(&checkpoint.text), message).with_fix(fix);
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    #[test]
    fn one_open_tag_among_closed_ones_is_closed() {
        let text = briefing("- a").replace("<blocked>\nNone\n</blocked>", "⟦unclosed-tag|<blocked>⟧\nNone");
        assert_eq!(check(BRIEFING, &text), briefing("- a"));
    }

    #[test]
    fn a_file_that_closes_no_tag_is_fine() {
        let text: String = briefing("- a")
            .lines()
            .filter(|line| !line.starts_with("</"))
            .map(|line| line.replace("</plan-ref>", "") + "\n")
            .collect();
        check(BRIEFING, &text);
    }

    #[test]
    fn an_indented_body_is_not_code() {
        check(BRIEFING, &briefing("    - Retries ⟦tbd|TBD⟧"));
    }

    #[test]
    fn tags_are_put_in_order() {
        let goal = "<goal>\nExport in the background.\n</goal>\nBy Friday.\n";
        let ordered = briefing("- a").replace("</goal>\n", "</goal>\nBy Friday.\n");
        let text = ordered
            .replace(goal, "")
            .replace("<blocked>", &format!("{}<blocked>", goal.replace("<goal>", "⟦section-order|<goal>⟧")));
        assert_eq!(check(BRIEFING, &text), ordered);
    }
}
