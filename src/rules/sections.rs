//! Sections that are absent, empty, repeated or left over from the old schema.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::{Context, Fix, FixAction, Report, Rule, Safety, Scope};
use crate::checkpoint::{Checkpoint, Section, Style, migration};
use crate::formats::{self, Format, Layout, Level, Requirement, Role, SectionSpec};
use crate::syntax::{heading_keys, label, name_key};
use crate::text::{Edit, Span, nearest, whole_lines};

fn shown_name(format: &Format, spec: &SectionSpec) -> String {
    if format.layout == Layout::Tags { format!("<{}>", spec.name) } else { format!("\"{}\"", spec.name) }
}

pub const MISSING_SECTION: Rule = Rule {
    id: "missing-section",
    level: Level::Error,
    levels: "error or warning, as the format says",
    what: "A section that the format expects is absent.",
    why: "The reader cannot tell \"nothing to say\" from \"forgot to say\".",
    remedy: "Add it; \"None\" is a fine body. The safe fix inserts it, with a placeholder where text is needed. If a heading looks like a misspelling of it, the fix renames that instead (unsafe).",
    scope: Scope::Structure,
    check: missing_section,
};

fn missing_section(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    // Whoever wrote none of the tags was not following the template, and has forgotten nothing.
    if checkpoint.format.is_lenient && checkpoint.format.layout == Layout::Tags && checkpoint.document.tags.is_empty() {
        return;
    }
    let mut renamed: Vec<Span> = Vec::new();
    for (index, spec) in
        checkpoint.format.sections.iter().enumerate().filter(|(index, _)| !checkpoint.has_section(*index))
    {
        if report.is_full() {
            break;
        }
        let Some(level) = spec.absence() else { continue };
        let name = shown_name(&checkpoint.format, spec);
        let near = near_miss(checkpoint, spec).filter(|near| !renamed.contains(&near.name));
        let Some(near) = near else {
            let fix = Fix::safe(
                format!("Insert {name}"),
                checkpoint.insert_section(Some(index), &spec.name, &spec.unwritten_body()),
            );
            report
                .add_for_file(format!("The section {name} is missing; add it with {}", spec.purpose()))
                .at_level(level)
                .with_fix(fix);
            continue;
        };
        renamed.push(near.name);
        let found = checkpoint.quote(near.name);
        let closing = checkpoint
            .document
            .tags
            .iter()
            .find(|tag| tag.name == near.name)
            .and_then(|tag| tag.closing.filter(|closing| *closing != tag.opening));
        let edits = [
            Some(Edit::replace(near.name, &spec.name)),
            closing.map(|closing| Edit::replace(closing, format!("</{}>", spec.name))),
        ];
        let fix = Fix::new(
            format!("Rename \"{found}\" to {name}"),
            Safety::Unsafe,
            FixAction::Edits(edits.into_iter().flatten().collect()),
        );
        let finding = report.add_for_file(format!("The section {name} is missing; is \"{found}\" meant to be it?"));
        finding.at_level(level).with_fix(fix).see(None, context.line_of(near.name), "a similar name");
    }
}

/// A section of no known name that is a misspelling of `spec`, a part of its name, or a common name for its role.
fn near_miss<'a>(checkpoint: &'a Checkpoint, spec: &SectionSpec) -> Option<&'a Section> {
    const MAX_COMPARED: usize = 200;
    let wanted = heading_keys(&spec.name).pop()?;
    let is_free = |section: &&Section| {
        let is_extra = checkpoint
            .spec(section)
            .is_none_or(|other| other.requirement == Requirement::Extra && other.role == spec.role);
        is_extra && section.style != Style::Continued && !is_legacy(checkpoint, section)
    };
    let free = || {
        checkpoint
            .sections
            .iter()
            .filter(is_free)
            .take(MAX_COMPARED)
            .filter_map(|section| Some((section, heading_keys(checkpoint.raw(section.name)).pop()?)))
    };
    let misspelt = free().find(|(_, key)| nearest(key, [wanted.as_str()]).is_some());
    let common = formats::free_form();
    let is_synonym = |key: &str| {
        spec.role.is_some()
            && common.section_by_key(key).and_then(|(index, _)| common.sections.get(index)?.role) == spec.role
    };
    let shares_words = |key: &str| {
        key.len() > 4
            && (wanted.ends_with(&format!(" {key}"))
                || key.ends_with(&format!(" {wanted}"))
                || wanted.starts_with(&format!("{key} ")) && is_synonym(key))
    };
    misspelt
        .or_else(|| free().find(|(_, key)| shares_words(key) || is_synonym(key) && spec.role != Some(Role::Notes)))
        .map(|(section, _)| section)
}

pub const EMPTY_SECTION: Rule = Rule {
    id: "empty-section",
    level: Level::Error,
    levels: "the level of that section's absence",
    what: "A section that must say something, such as the goal, has no text.",
    why: "An empty goal passes a glance and tells the next session nothing.",
    remedy: "Write a line.",
    scope: Scope::Structure,
    check: empty_section,
};

fn empty_section(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    for (index, spec) in checkpoint.format.sections.iter().enumerate().filter(|(_, spec)| spec.needs_text) {
        let mut parts = checkpoint.sections.iter().filter(|section| section.spec == Some(index)).peekable();
        let Some(first) = parts.peek().map(|section| section.head.trim(&checkpoint.text)) else { continue };
        if !parts.any(|section| checkpoint.has_text(section)) {
            let message =
                format!("The section {} is empty; write {}", shown_name(&checkpoint.format, spec), spec.purpose());
            report.add(first, message).at_level(spec.absence().unwrap_or(Level::Warning));
        }
    }
}

pub const DUPLICATE_SECTION: Rule = Rule {
    id: "duplicate-section",
    level: Level::Warning,
    levels: "",
    what: "A section of the format appears twice.",
    why: "A reader stops at the first, and an update may reach only one.",
    remedy: "Merge the two.",
    scope: Scope::Structure,
    check: duplicate_section,
};

fn duplicate_section(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    let mut first_seen: HashMap<(Option<usize>, usize, String), Span> = HashMap::new();
    for section in checkpoint.sections.iter().filter(|section| section.style != Style::Continued) {
        let Some(spec) =
            checkpoint.spec(section).filter(|spec| spec.requirement != Requirement::Extra && !report.is_full())
        else {
            continue;
        };
        // Where a section has several names, two of them side by side are two halves of it.
        let name = if checkpoint.format.is_lenient { name_key(checkpoint.raw(section.name)) } else { String::new() };
        let alias = if spec.role == Some(Role::Next) { section.alias } else { 0 };
        let first = *first_seen.entry((section.spec, alias, name)).or_insert(section.head);
        if first != section.head {
            let message = format!(
                "The section {} appears twice; merge this into the first",
                shown_name(&checkpoint.format, spec)
            );
            report.add(section.head.trim(&checkpoint.text), message).see(None, context.line_of(first), "the first one");
        }
    }
}

pub const LEGACY_SECTION: Rule = Rule {
    id: "legacy-section",
    level: Level::Warning,
    levels: "",
    what: "A field or section of the old schema stands in a current `.checkpoint`, outside Notes.",
    why: "`resume` does not read it, so steps listed there are silently lost.",
    remedy: "Move it. The unsafe fix takes open steps to Open threads and the rest to Notes, as the migration would.",
    scope: Scope::Structure,
    check: legacy_section,
};

static OLD: LazyLock<Arc<Format>> = LazyLock::new(|| Arc::new(formats::old_session()));

fn old_spec(checkpoint: &Checkpoint, section: &Section) -> Option<&'static SectionSpec> {
    let is_nested =
        matches!((section.style, checkpoint.section_level()), (Style::Heading(own), Some(usual)) if own > usual);
    if section.spec.is_some() || section.style == Style::Continued || is_nested {
        return None;
    }
    let (index, _) = OLD.section_by_heading(checkpoint.raw(section.name))?;
    OLD.sections.get(index)
}

fn is_legacy(checkpoint: &Checkpoint, section: &Section) -> bool {
    checkpoint.format.has_old_schema && old_spec(checkpoint, section).is_some()
}

fn legacy_section(context: &Context, report: &mut Report) {
    /// Each fix reparses the file.
    const MAX_FIXES: usize = 12;
    let checkpoint = context.checkpoint;
    if !checkpoint.format.has_old_schema {
        return;
    }
    let header = Span::new(0, checkpoint.sections.first().map_or(checkpoint.text.len(), |section| section.head.start));
    let fields = checkpoint
        .document
        .lines_in(header)
        .iter()
        .filter(|line| line.is_prose() && line.kind != crate::syntax::LineKind::Heading)
        .filter_map(|line| {
            let name = label(&checkpoint.text, line.content)?.name;
            let spec = OLD.fields.iter().find(|spec| name_key(&spec.name) == name_key(checkpoint.raw(name)))?;
            Some((
                &spec.name,
                line.content,
                whole_lines(&checkpoint.text, checkpoint.document.item_of(line).map_or(line.span, |item| item.span)),
                None,
            ))
        });
    let sections = checkpoint.sections.iter().filter_map(|section| {
        let spec = old_spec(checkpoint, section)?;
        Some((&spec.name, section.head.trim(&checkpoint.text), Span::new(section.head.start, section.end), spec.role))
    });
    for (number, (name, span, part, role)) in fields.chain(sections).take(Report::LIMIT + 1).enumerate() {
        let target = if matches!(role, Some(Role::Next | Role::Done)) { "Open threads" } else { "Notes" };
        let edits = if number < MAX_FIXES { migration::relocate(checkpoint, part, role) } else { None };
        let fix = edits
            .map(|edits| Fix::new(format!("Move \"{name}\" into {target}"), Safety::Unsafe, FixAction::Edits(edits)));
        report
            .add(span, format!("\"{name}\" belongs to the old schema and is not resumed; move it into {target}"))
            .with_fix(fix);
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    #[test]
    fn headings_match_whatever_their_dress() {
        check(
            ".checkpoint",
            &format!(
                "{HEADER}### 1. 🎯 **SESSION FOCUS:**\nExport\n\n**Active plans**\n\nOpen threads (2) — today\n---\n\n## Notes\n"
            ),
        );
        check(
            CONTEXT,
            &context("Runs.").replace("## Open Questions / Next Steps", "## Open Questions\n\nNone\n\n## Next Steps"),
        );
        check(BRIEFING, &briefing("- a").replace("<goal>", "## <goal>").replace("</goal>", ""));
    }

    #[test]
    fn a_missing_section_is_inserted_in_its_place() {
        let text = session("Export")
            .replace("## Active plans\n\nNone\n\n", "")
            .replace("# Session checkpoint", "⟦missing-section|# Session checkpoint⟧");
        assert!(check(".checkpoint", &text).contains("Export\n\n## Active plans\n\n## Open threads"));
    }

    #[test]
    fn an_inserted_section_that_was_an_error_holds_a_placeholder() {
        let text =
            briefing("- a").replace("<blocked>\nNone\n</blocked>\n", "").replace("<goal>", "⟦missing-section|<goal>⟧");
        assert!(check(BRIEFING, &text).contains("<blocked>\n[TODO: "));
    }

    #[test]
    fn a_near_miss_is_renamed() {
        let text = session("Export")
            .replace("Open threads", "Open treads")
            .replace("# Session checkpoint", "⟦missing-section|# Session checkpoint⟧");
        assert_eq!(check(".checkpoint", &text), session("Export"));
        let text = briefing("- a").replace("decisions-log", "decisions").replace("<goal>", "⟦missing-section|<goal>⟧");
        assert_eq!(check(BRIEFING, &text), briefing("- a"));
    }

    #[test]
    fn neither_code_nor_part_of_a_name_is_a_section() {
        for stand_in in ["```\n## Next Steps\n```", "## Next.js routes", "<!--\n## Next Steps\n-->"] {
            check(
                TIMESTAMPED,
                &format!(
                    "⟦missing-section|---⟧{}",
                    timestamped("None").replace("## Next Steps", stand_in).strip_prefix("---").unwrap()
                ),
            );
        }
    }

    #[test]
    fn half_typed_blocks_do_not_hide_later_sections() {
        for typed in ["```", "```sh\ncargo test", "<!-- note", "| a | b\n|---", "Export\n-", "Export\n---", "<div>"] {
            check(".checkpoint", &session(&format!("Export\n\n{typed}")));
        }
    }

    #[test]
    fn a_comment_does_not_fill_a_section() {
        check(
            ".checkpoint",
            &session("<!-- later -->").replace("## Session focus", "⟦empty-section|## Session focus⟧"),
        );
        check(".checkpoint", &session("### Detail\n\nExport"));
        check(
            BRIEFING,
            &briefing("- a").replace("<goal>\nExport in the background.\n</goal>", "⟦empty-section|<goal/>⟧"),
        );
    }

    #[test]
    fn a_repeat_at_the_same_level_is_a_duplicate() {
        check(".checkpoint", &format!("{}\n⟦duplicate-section|## Open threads⟧\n", session("Export")));
        check(".checkpoint", &session("Export\n\n### Open threads\n\n- a"));
    }

    #[test]
    fn old_parts_move_where_the_migration_would_take_them() {
        let text = session("Export\n\n⟦legacy-section|## Progress⟧\n\n- [x] Worker\n- [ ] Backoff")
            .replace("9f31c0e\n", "9f31c0e\n- ⟦legacy-section|**Status:** paused⟧\n");
        let fixed = check(".checkpoint", &text);
        assert!(
            fixed.ends_with(
                "- Add retries\n- [ ] Backoff\n\n## Notes\n\n- **Status:** paused\n\n### Progress\n\n- [x] Worker\n"
            ),
            "{fixed}"
        );
        check(".checkpoint", &format!("{}\n### Next steps\n\n- **Status:** paused\n", session("Export")));
    }
}
