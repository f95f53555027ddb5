//! Front matter, fields, times and the file's name.

use chrono::TimeDelta;

use super::{Context, Fix, FixAction, Report, Rule, Safety, Scope};
use crate::checkpoint::Checkpoint;
use crate::formats::LATEST;
use crate::formats::{FieldKind, FieldSpec, Level};
use crate::lexicon::Concept;
use crate::syntax::date::{self, DateError, Timestamp};
use crate::syntax::{Field, name_key, yaml_scalar};
use crate::text::{Edit, Span, is_blank, nearest};

pub const INVALID_FRONT_MATTER: Rule = Rule {
    id: "invalid-front-matter",
    level: Level::Error,
    levels: "error; a warning in the formats that others own",
    what: "The front matter is not closed, or is not YAML. Its fields are still read, line by line.",
    why: "Other tools give up on the whole file.",
    remedy: "Close it with `---`. A value with `: ` in it needs quotes (safe fix).",
    scope: Scope::Structure,
    check: invalid_front_matter,
};

fn invalid_front_matter(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    let Some(front_matter) = &checkpoint.document.front_matter else { return };
    if !front_matter.closed {
        report.add(checkpoint.first_line(), "The front matter is not closed; add a line with `---` below its fields");
    } else if let Some(error) = &front_matter.error {
        // The parser may stumble a line or two after the value that misled it.
        let suspects = front_matter.fields.iter().rev().filter(|field| field.name.start < error.span.end).take(3);
        let repair = suspects.into_iter().find_map(|field| Some((field, quoting(checkpoint, field, error.span)?)));
        let span = repair.as_ref().map_or(error.span, |(field, _)| field.name.until(field.span.end));
        let remedy = if repair.is_some() { "put the value in quotes" } else { "mend this line" };
        let fix = repair.map(|(_, edit)| Fix::safe("Put the value in quotes", edit));
        report.add(span, format!("The front matter is not valid YAML ({}); {remedy}", error.cause)).with_fix(fix);
    }
}

/// Quotes for a field's value, if they get the parser past `stumbled`.
fn quoting(checkpoint: &Checkpoint, field: &Field, stumbled: Span) -> Option<Edit> {
    let written = Some(checkpoint.raw(field.span)).filter(|written| !written.is_empty())?;
    let gap = if Span::new(0, field.span.start).of(&checkpoint.text).ends_with(is_blank) { "" } else { " " };
    let edit = Edit::replace(field.span, format!("{gap}{}", yaml_scalar(written)));
    let head = Span::new(0, checkpoint.document.front_matter.as_ref()?.span.end).of(&checkpoint.text);
    let repaired =
        crate::syntax::Document::plain(&crate::text::apply_edits(head, std::slice::from_ref(&edit))).front_matter?;
    let growth = edit.text.len().saturating_sub(field.span.len());
    repaired.error.is_none_or(|error| error.span.start > stumbled.end + growth).then_some(edit)
}

pub const MISSING_FIELD: Rule = Rule {
    id: "missing-field",
    level: Level::Error,
    levels: "error or warning, as the format says",
    what: "A field that the format expects is absent or has no value.",
    why: "Without its date or status, nobody can tell whether a checkpoint is still current.",
    remedy: "Add it. Where the file's name tells the value, the safe fix fills it in.",
    scope: Scope::Structure,
    check: missing_field,
};

fn missing_field(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    for spec in &checkpoint.format.fields {
        let field = checkpoint.field(spec);
        let Some(level) = spec.absence else { continue };
        if field.is_some_and(|field| !field.value.is_empty()) {
            continue;
        }
        let name = &spec.name;
        let fix = value_from_name(context, spec)
            .map(|value| Fix::safe(format!("Set `{name}` to {value}"), checkpoint.set_field(name, &value)));
        let finding = match field {
            Some(field) => report.add(field.name, format!("The field `{name}` has no value; fill it in")),
            None => report.add_for_file(format!(
                "The field `{name}` is missing; add `{}`",
                checkpoint.format.field_line(name, "").trim_end_matches(['"', ' '])
            )),
        };
        finding.at_level(level).with_fix(fix);
    }
}

fn value_from_name(context: &Context, spec: &FieldSpec) -> Option<String> {
    let name = &context.file.name;
    let time = name.time?;
    match spec.kind {
        // The date in a context file's name is that of its creation.
        FieldKind::Updated if context.checkpoint.format.field(FieldKind::Created).is_none() => {
            Some(time.date.to_string())
        }
        FieldKind::Time => Some(time.time?.format("%H:%M").to_string()),
        FieldKind::Slug => Some(name.slug.clone()).filter(|slug| !slug.is_empty()),
        _ => None,
    }
}

pub const INVALID_FIELD: Rule = Rule {
    id: "invalid-field",
    level: Level::Error,
    levels: "error; a warning in the formats that others own",
    what: "A date, a time or a status cannot be read, or a date is ambiguous, as `03/04/2026` is.",
    why: "The checkpoint's age and its place in the history depend on it.",
    remedy: "Write `2026-03-04`, `17:45`, or one of the format's statuses. The unsafe fix takes the nearest value.",
    scope: Scope::Structure,
    check: invalid_field,
};

fn invalid_field(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    // In a file with no fields of its own, `Date:` may introduce anything.
    for spec in checkpoint.format.fields.iter().filter(|spec| !spec.is_common) {
        let Some(field) =
            checkpoint.field(spec).filter(|field| !field.value.is_empty() && !context.has_placeholder(field.span))
        else {
            continue;
        };
        let Some((problem, nearest)) = problem_with(context, spec, &field.value) else { continue };
        let fix =
            nearest.map(|value| Fix::guess(format!("Change to {value}"), checkpoint.replace_value(field, &value)));
        report.add(field.span, format!("`{}` {problem}", checkpoint.quote(field.span))).with_fix(fix);
    }
}

/// What is wrong with a value, and what was probably meant.
fn problem_with(context: &Context, spec: &FieldSpec, value: &str) -> Option<(String, Option<String>)> {
    match spec.kind {
        FieldKind::Updated | FieldKind::Created => Some(match date::parse_timestamp(value).err()? {
            DateError::Ambiguous(one, other) => {
                let reference = context.file.name.time.map_or(context.now.date_naive(), |named| named.date);
                let likelier =
                    [one, other].into_iter().min_by_key(|date| (*date > reference, (*date - reference).abs()))?;
                let rest = value.split_once(' ').map(|(_, rest)| format!(" {rest}")).unwrap_or_default();
                (
                    format!("is ambiguous: it could be {one} or {other}; write the one you mean"),
                    Some(format!("{likelier}{rest}")),
                )
            }
            DateError::Unreadable => {
                let compact = date::parse_name(value, true).map(|(time, _)| time.date.to_string());
                ("is not a date; write it as YYYY-MM-DD".to_owned(), compact.or_else(|| value_from_name(context, spec)))
            }
        }),
        FieldKind::Time if date::parse_time(value).is_none() => {
            let digits: String = value.chars().filter(char::is_ascii_digit).take(4).collect();
            let respelt = digits
                .split_at_checked(digits.len().saturating_sub(2))
                .map(|(hour, minute)| format!("{hour:0>2}:{minute}"));
            Some((
                "is not a time; write it as HH:MM".to_owned(),
                respelt
                    .filter(|time| digits.len() > 2 && date::parse_time(time).is_some())
                    .or_else(|| value_from_name(context, spec)),
            ))
        }
        FieldKind::Status(values)
            if !values.is_empty() && values.iter().all(|known| name_key(known) != name_key(value)) =>
        {
            let written = name_key(value).replace(' ', "_").to_uppercase();
            let key = name_key(value);
            let is_negated = Concept::NegatedStatusPrefix.words().any(|prefix| key.starts_with(prefix))
                || key.split(' ').any(|word| Concept::Negation.has(word));
            let begun = values
                .iter()
                .copied()
                .find(|known| written.len() > 2 && (known.contains(&written) || written.starts_with(known)));
            Some((
                format!("is not a status; use one of {}", values.join(", ")),
                if is_negated { None } else { nearest(&written, values.iter().copied()).or(begun).map(str::to_owned) },
            ))
        }
        _ => None,
    }
}

pub const FILE_NAME: Rule = Rule {
    id: "file-name",
    level: Level::Warning,
    levels: "",
    what: "The file's name breaks its format's pattern, or the date in it is over a day off `date` or `created`.",
    why: "A history is ordered by its names.",
    remedy: "Rename the file, or correct the date.",
    scope: Scope::Structure,
    check: file_name,
};

fn file_name(context: &Context, report: &mut Report) {
    let (checkpoint, location) = (context.checkpoint, &context.file.location);
    let Some(pattern) = checkpoint.format.name_pattern else { return };
    if !location.is_usual_place() || location.file_name() == LATEST {
        return;
    }
    let prefix = pattern.trim_end_matches("slug.md");
    let fits =
        |(wanted, found): (u8, u8)| if wanted.is_ascii_uppercase() { found.is_ascii_digit() } else { wanted == found };
    let name = &context.file.name;
    let Some(named) = name.time.filter(|time| {
        name.stem.len() > prefix.len()
            && prefix.bytes().zip(name.stem.bytes()).all(fits)
            && time.time.is_some() == prefix.contains("HH")
    }) else {
        report.add_for_file(format!("The file's name does not fit {pattern}; rename it"));
        return;
    };
    let kind =
        if checkpoint.format.field(FieldKind::Created).is_some() { FieldKind::Created } else { FieldKind::Updated };
    if let Some(field) = checkpoint.field_of(kind)
        && date::parse_timestamp(&field.value).is_ok_and(|written| (written.date - named.date).num_days().abs() > 1)
    {
        report.add(
            field.span,
            format!("The file's name says {}, over a day off this date; correct one of them", named.date),
        );
    }
}

pub const FUTURE_TIMESTAMP: Rule = Rule {
    id: "future-timestamp",
    level: Level::Warning,
    levels: "",
    what: "The checkpoint's time lies ahead: by over 10 minutes if it has a zone, or 14 hours if it has none.",
    why: "Agents invent times, and a checkpoint from the future outranks every real one.",
    remedy: "Use the real time (unsafe fix), or let `checkpoint-lsp save` stamp it.",
    scope: Scope::Content,
    check: future_timestamp,
};

fn future_timestamp(context: &Context, report: &mut Report) {
    let (checkpoint, now) = (context.checkpoint, context.now);
    let lies_ahead = |time: Timestamp| {
        time.date_time() - now > if time.zone.is_some() { TimeDelta::minutes(10) } else { TimeDelta::hours(14) }
    };
    let stamp_now = |kinds: &[FieldKind]| {
        let edits = kinds.iter().filter_map(|&kind| {
            Some(checkpoint.replace_value(checkpoint.field_of(kind)?, &checkpoint.format.time_value(kind, now)?))
        });
        edits.collect::<Vec<Edit>>()
    };
    let created = checkpoint
        .field_of(FieldKind::Created)
        .filter(|field| date::parse_timestamp(&field.value).is_ok_and(lies_ahead));
    let updated =
        if checkpoint.written_time().is_some_and(lies_ahead) { checkpoint.field_of(FieldKind::Updated) } else { None };
    let stamp = checkpoint.written_stamp().filter(|(stamp, _)| stamp.time - now > TimeDelta::minutes(10));
    let found = [
        created.map(|field| (field.span, stamp_now(&[FieldKind::Created]))),
        updated.map(|field| (field.span, stamp_now(&[FieldKind::Updated, FieldKind::Time]))),
        stamp.map(|(_, span)| (span, vec![Edit::replace(span, date::rfc3339(now))])),
    ];
    for (span, edits) in found.into_iter().flatten() {
        let message = format!("`{}` lies in the future; use the real time", checkpoint.quote(span));
        report.add(span, message).with_fix(Fix::new(
            "Stamp with the time now",
            Safety::Unsafe,
            FixAction::Edits(edits),
        ));
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    fn with(field: &str, replacement: &str) -> String {
        timestamped("None").replace(field, replacement)
    }

    #[test]
    fn a_colon_in_a_value_is_quoted_and_the_other_fields_still_count() {
        assert!(
            check(TIMESTAMPED, &with("feature: export", "⟦invalid-front-matter|feature: fix: login⟧"))
                .contains("feature: \"fix: login\"\n")
        );
        check(TIMESTAMPED, &with("agent: kit", "⟦invalid-front-matter|agent: @kit⟧"));
        check(TIMESTAMPED, &with("IN_PROGRESS\n---", "IN_PROGRESS").replacen("---", "⟦invalid-front-matter|---⟧", 1));
    }

    #[test]
    fn the_name_fills_in_what_it_tells() {
        let text = with("time: 17:45\n", "").replacen("---", "⟦missing-field|---⟧", 1);
        assert!(check(TIMESTAMPED, &text).contains("\ntime: 17:45\n---"));
        assert_eq!(check(TIMESTAMPED, &with("feature: export", "⟦missing-field|feature⟧:")), timestamped("None"));
        let text = session("Export")
            .replace("- **Session id:** 9f31c0e\n", "")
            .replace("# Session checkpoint", "⟦missing-field|# Session checkpoint⟧");
        assert!(!check(".checkpoint", &text).contains("Session id"));
    }

    #[test]
    fn values_are_read_generously() {
        for (field, value) in [
            ("IN_PROGRESS", "in progress"),
            ("IN_PROGRESS", "Done"),
            ("date: 2026-03-02", "Date: 'March 2, 2026'"),
            ("17:45", "5:45 pm"),
            ("agent: kit", "agent: kit\nduration: a while"),
        ] {
            check(TIMESTAMPED, &with(field, value));
        }
    }

    #[test]
    fn unreadable_values_get_the_nearest_one() {
        for (field, value) in
            [("IN_PROGRESS", "IN_PROGRES"), ("2026-03-02", "02/03/2026"), ("2026-03-02", "today"), ("17:45", "17h45")]
        {
            assert_eq!(check(TIMESTAMPED, &with(field, &format!("⟦invalid-field|{value}⟧"))), timestamped("None"));
        }
    }

    #[test]
    fn a_status_is_never_turned_into_its_opposite() {
        for value in ["not done", "unblocked", "incomplete", "almost done"] {
            assert_eq!(
                check(TIMESTAMPED, &with("IN_PROGRESS", &format!("⟦invalid-field|{value}⟧"))),
                with("IN_PROGRESS", value)
            );
        }
    }

    #[test]
    fn names_must_fit_the_pattern_and_the_date() {
        check(".ai/checkpoints/export.md", &timestamped("None").replacen("---", "⟦file-name|---⟧", 1));
        check("docs/context/checkpoints/export.md", &context("Runs.").replacen("---", "⟦file-name|---⟧", 1));
        check(TIMESTAMPED, &with("2026-03-02", "⟦file-name|2026-02-20⟧"));
        check(TIMESTAMPED, &with("2026-03-02", "2026-03-01"));
    }

    #[test]
    fn the_future_begins_later_without_a_zone() {
        let at = |time: &str| session("Export").replace("2026-03-02T17:45:00Z", time);
        assert_eq!(check(".checkpoint", &at("⟦future-timestamp|2026-03-04T12:11:00Z⟧")), at("2026-03-04T12:00:00Z"));
        check(".checkpoint", &at("2026-03-04T12:09:00Z"));
        check(".checkpoint", &at("2026-03-04 13:00"));
        check(".checkpoint", &at("⟦future-timestamp|2026-03-06⟧"));
    }
}
