//! Text that was never written, or never decided.

use super::{Context, Report, Rule, Scope};
use crate::checkpoint::undecided;
use crate::formats::Level;
use crate::lexicon::Concept;
use crate::syntax::{LineKind, name_key, table_cells};
use crate::text::Span;

pub const PLACEHOLDER: Rule = Rule {
    id: "placeholder",
    level: Level::Error,
    levels: "",
    what: "A slot of a template was never filled in. A slot is a whole line, item, table cell or field value, the text after a `Label:`, or one side of an item's ` — `. It is a placeholder if it is only a bracketed phrase (`[what was done]`, `<short title>`, `{{name}}`), a bracketed word of the format's template, `TODO`, `FIXME`, `XXX`, an ellipsis, or a pattern such as `YYYY-MM-DD`. Behind a label, so is a word such as `[name]` or `[status]`. `[TODO: words]` and `[AI: words]` count anywhere, and in our own formats also a phrase such as `[your host]`. Code, links, checkboxes, HTML, `Vec<T>` common tags such as `[In progress]`, a dated one, and a script's `[no modified files]` never do.",
    why: "The file looks complete, and the reader learns nothing.",
    remedy: "Write the real text, or \"None\".",
    scope: Scope::Wording,
    check: placeholder,
};

fn placeholder(context: &Context, report: &mut Report) {
    for &span in context.placeholders().iter().take(Report::LIMIT + 1) {
        report
            .add(span, format!("{} is a placeholder; replace it with the real text", context.quoted_or(span, "This")));
    }
}

pub const TBD: Rule = Rule {
    id: "tbd",
    level: Level::Warning,
    levels: "warning; an error in a briefing",
    what: "The text says `TBD`, `TBC`, \"to be determined\", \"to be decided\" or `???`, outside code, paths and URLs. As the status or date of a roadmap's row it is left alone, except in a briefing.",
    why: "The next session cannot ask what was meant, and will guess.",
    remedy: "Decide it, or write down the open question and who can answer it.",
    scope: Scope::Wording,
    check: tbd,
};

fn tbd(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    let text = checkpoint.own_text().of(&checkpoint.text);
    let level = if checkpoint.format.must_be_decided { Level::Error } else { Level::Warning };
    let mut reported = 0;
    for &word in checkpoint.undecided_words() {
        if report.is_full() {
            break;
        }
        let span = if word.start >= reported { undecided::phrase_at(text, word) } else { None };
        if let Some(span) = span.filter(|span| {
            checkpoint.document.is_prose(span.start)
                && !context.has_placeholder(*span)
                && !checkpoint.log.is_earlier(span.start)
                && !is_a_roadmaps_status(context, *span)
        }) {
            reported = span.end;
            report
                .add(
                    span,
                    format!(
                        "{} leaves a question open; decide it, or say who will and how",
                        context.quoted_or(span, "This")
                    ),
                )
                .at_level(level);
        }
    }
}

/// Of work that lies far ahead, "TBD" is the honest status and leaves the next session no guess to make.
fn is_a_roadmaps_status(context: &Context, span: Span) -> bool {
    let (checkpoint, document) = (context.checkpoint, &context.checkpoint.document);
    let Some(line) = document.line_at(span.start) else { return false };
    let is_all_of = |part: Span| {
        part.contains(span.start)
            && part.trim_by(&checkpoint.text, |c| !c.is_alphanumeric()).end == span.end
            && part.len() < span.len() + 12
    };
    let is_a_value = match line.kind {
        LineKind::TableRow => table_cells(&checkpoint.text, line.content).into_iter().skip(1).any(is_all_of),
        _ => {
            let (before, after) =
                (checkpoint.raw(line.content.until(span.start)), checkpoint.raw(line.content.from(span.end)));
            before.trim_end_matches([' ', '*']).ends_with([':', '—', '–', '-', '('])
                && !after.contains(char::is_alphanumeric)
        }
    };
    // "**TBD** - Add retries" has it where other items have "Done".
    let is_a_tag = line.kind == LineKind::Item
        && checkpoint.raw(line.content.until(span.start)) == "**"
        && [" - ", " — ", " – "].iter().any(|dash| checkpoint.raw(line.content.from(span.end + 2)).starts_with(dash));
    // "Plan: 0 of TBD" counts what has not been planned yet.
    let is_a_count = (checkpoint.raw(line.content.until(span.start)).strip_suffix(" of "))
        .is_some_and(|before| before.ends_with(|c: char| c.is_ascii_digit()));
    if (is_a_tag || is_a_count) && checkpoint.format.is_lenient {
        return true;
    }
    if checkpoint.format.must_be_decided || !is_a_value {
        return false;
    }
    let above = document.lines.get(..document.line_range(line.span).start).unwrap_or_default().iter().rev().take(200);
    let header = above
        .clone()
        .take_while(|other| other.is_prose() || other.kind == LineKind::Rule)
        .find(|other| other.kind == LineKind::TableHeader);
    let heading = above.clone().find(|other| other.kind == LineKind::Heading);
    let names = header
        .into_iter()
        .chain(heading)
        .map(|line| line.content)
        .chain(checkpoint.section_at(span.start).map(|section| section.name));
    names.into_iter().any(|name| Concept::RoadmapHeading.is_among(&name_key(checkpoint.raw(name))))
        || header.is_some_and(|header| {
            checkpoint.format.is_lenient && Concept::RoadmapColumn.is_among(&name_key(checkpoint.raw(header.content)))
        })
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    #[test]
    fn leftover_slots_are_placeholders() {
        for line in [
            "⟦placeholder|[What was done, and why]⟧",
            "- [ ] ⟦placeholder|<short title>⟧",
            "**Owner:** ⟦placeholder|{who did it}⟧",
            "⟦placeholder|{{focus}}⟧",
            "- ⟦placeholder|TODO⟧",
            "1. ⟦placeholder|…⟧",
            "Due: ⟦placeholder|YYYY-MM-DD⟧",
            "- `Cargo` — ⟦placeholder|<why it matters>⟧",
            "| a | b |\n|---|---|\n| x | ⟦placeholder|[its purpose]⟧ |",
            "We did ⟦placeholder|[AI: describe it]⟧ today.",
            "### Part: ⟦placeholder|[name of part]⟧",
            "- Task 1: ⟦placeholder|[name]⟧ - Done",
            "- ⟦placeholder|[Blocker 1]⟧: ⟦placeholder|[status/workaround]⟧",
            "Deployed to ⟦placeholder|[placeholder text]⟧ today.",
        ] {
            check(".checkpoint", &session(line));
        }
    }

    #[test]
    fn other_brackets_are_not() {
        for line in [
            "Use Vec<T>, app/[id] and argv[0].",
            "[the design doc](https://example.com)",
            "[the design doc]\n\n[the design doc]: https://example.com",
            "[[Export notes]]",
            "- [x] Done",
            "- TODO: add retries",
            "- TODO — add retries",
            "`[what was done]`",
            "```\n[what was done]\n```",
            "Fill each [TODO: ...] in.",
            "<img src=\"a\" alt=\"b\">",
            "Tags: [export, job queue]",
            "Shape: { id, name }",
            "[draft]",
            "- [no modified files detected]\n- Branch: [not a git repo or detached HEAD]",
            "[Session 2 — Goals — 2026-02-22]",
            "- [Step 2]: run it, as [the last note] says",
            "### Roadmap\n\n- Phase 5 — TBD\n\n| Phase | When |\n|-|-|\n| 6 | TBD |",
            "<decision>",
            "Date format: YYYY-MM-DD",
            "Days are stored as: YYYY-MM-DD",
            "- **[In progress]** — the queue\n- Result: [object Object]",
            "### TODO",
            "| Task | Status |\n|---|---|\n| Retries | TODO |",
        ] {
            check(".checkpoint", &session(line));
        }
    }

    #[test]
    fn a_template_adds_its_own_words_and_patterns() {
        check(CONTEXT, &context("- ⟦placeholder|<decision>⟧ — ⟦placeholder|<one-line rationale>⟧"));
        for (field, slot) in [
            ("IN_PROGRESS", "IN_PROGRESS|DONE"),
            ("17:45", "HH:MM"),
            ("kit", "$(whoami)"),
            ("export\n", "[feature name]"),
        ] {
            check(
                TIMESTAMPED,
                &timestamped("None").replacen(
                    field,
                    &format!("⟦placeholder|{slot}⟧{}", if field.ends_with('\n') { "\n" } else { "" }),
                    1,
                ),
            );
        }
        check(
            TIMESTAMPED,
            &timestamped("[Carried forward from previous checkpoint]\n- TODO: add retries")
                .replace("agent: kit", "agent: kit\ntags: [a, b c]"),
        );
    }

    #[test]
    fn a_quoted_checkpoint_is_not_checked() {
        check(
            TIMESTAMPED,
            &format!(
                "{}\n## Previous Context (Iteration)\n\n## Next Steps\n\nTBD [AI: fill in] `a/b.rs`\n",
                timestamped("None")
            ),
        );
    }

    #[test]
    fn open_questions_are_found_in_prose() {
        for line in [
            "Owner ⟦tbd|TBD⟧.",
            "(⟦tbd|tbc⟧)",
            "Still ⟦tbd|to be\u{a0}decided⟧",
            "Why ⟦tbd|????⟧",
            "_⟦tbd|TBD⟧_",
            "担当は⟦tbd|TBD⟧です",
            "⟦tbd|TBD⟧/⟦tbd|TBC⟧",
        ] {
            check(".checkpoint", &session(line));
        }
        for line in [
            "`TBD`",
            "https://example.com/tbd",
            "the tbd.md file",
            "STATE_TBD",
            "outbd",
            "tbd-service",
            "We decided",
            "Export <!-- TBD -->",
            "[a](https://example.com/?q=TBD)",
            "feat/tbd-list",
        ] {
            check(".checkpoint", &session(line));
        }
    }

    #[test]
    fn a_briefing_may_hold_none() {
        let findings = Project::new().findings(BRIEFING, &briefing("- Retries TBD"));
        assert_eq!(findings[0].level.name(), "error");
    }

    #[test]
    fn findings_in_notes_do_not_quote_them() {
        let findings = Project::new()
            .findings(".checkpoint", &format!("{}\n[my private worry]\n\n`gone/file.rs`\n", session("Export")));
        assert_eq!(findings.len(), 1);
        assert!(!findings[0].message.contains("worry"));
    }
}
