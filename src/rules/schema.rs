//! Files that cannot be checked further. Each of these is then the file's only finding.

use super::{Context, Fix, FixAction, Report, Rule, Safety, Scope};
use crate::checkpoint::Schema;
use crate::formats::{Filler, Level};
use crate::text::{Edit, Encoding, Span};

pub const OLD_SCHEMA: Rule = Rule {
    id: "old-schema",
    level: Level::Warning,
    levels: "",
    what: "`.checkpoint` is in the old schema, which begins with `# Checkpoint`.",
    why: "An old file is neither checked further nor resumed.",
    remedy: "Run `checkpoint-lsp migrate`, or take the code action (unsafe fix). Every line you wrote is kept.",
    scope: Scope::Schema,
    check: old_schema,
};

fn old_schema(context: &Context, report: &mut Report) {
    if context.checkpoint.schema == Schema::Old {
        let fix = Fix::new("Migrate to the current schema", Safety::Unsafe, FixAction::Migrate);
        report
            .add_for_file("This checkpoint is in the old schema and cannot be resumed; run `checkpoint-lsp migrate`")
            .with_fix(context.file.encoding.is_valid().then_some(fix));
    }
}

pub const UNKNOWN_SCHEMA: Rule = Rule {
    id: "unknown-schema",
    level: Level::Warning,
    levels: "",
    what: "`.checkpoint` is in neither the current nor the old schema.",
    why: "Other programs use this file name too, so such a file is never resumed, and never replaced without `--force`.",
    remedy: "Begin it with `# Session checkpoint` and one of its sections. The code action, or `migrate --force`, moves the text into Notes. If the file is another program's, add it to `exclude`.",
    scope: Scope::Schema,
    check: unknown_schema,
};

fn unknown_schema(context: &Context, report: &mut Report) {
    if context.checkpoint.schema == Schema::Unknown {
        let fix =
            Fix::new("Move this text into the Notes of a session checkpoint", Safety::EditorOnly, FixAction::Migrate);
        report.add_for_file("This is not a session checkpoint; begin it with `# Session checkpoint` and a section such as `## Session focus`").with_fix(context.file.encoding.is_valid().then_some(fix));
    }
}

pub const EMPTY_CHECKPOINT: Rule = Rule {
    id: "empty-checkpoint",
    level: Level::Error,
    levels: "error; a warning in the formats that others own",
    what: "The file is blank.",
    why: "The next session finds a checkpoint and learns nothing from it.",
    remedy: "Write it, or delete it. The unsafe fix inserts the format's template.",
    scope: Scope::Schema,
    check: empty_checkpoint,
};

fn empty_checkpoint(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    if checkpoint.schema == Schema::Blank {
        let template =
            checkpoint.format.template_text(&Filler::new(context.now, context.file.name.time, &context.file.name.slug));
        let fix = Fix::guess("Insert the template", Edit::replace(Span::all(&checkpoint.text), template));
        report.add_for_file("This checkpoint is empty; write it or delete it").with_fix(fix);
    }
}

pub const TOO_LARGE: Rule = Rule {
    id: "too-large",
    level: Level::Error,
    levels: "",
    what: "The file is over 4 MiB. It is not read.",
    why: "Real checkpoints are under 100 KB; no session can take in one this large.",
    remedy: "Move logs and dumps to files of their own, and name those.",
    scope: Scope::Schema,
    // Reported by whoever declines to read the file; see `engine::too_large`.
    check: |_, _| {},
};

pub const NOT_UTF8: Rule = Rule {
    id: "not-utf8",
    level: Level::Warning,
    levels: "",
    what: "The file is not valid UTF-8, or not valid UTF-16 behind that byte order mark. It is read with a replacement character for each such byte, and the first is reported, also in Notes.",
    why: "A successor cannot read those letters. Nothing writes, converts or migrates such a file, since that would lose them.",
    remedy: "Remove the byte, or save the file as UTF-8. The unsafe fix converts these bytes from Windows-1252.",
    scope: Scope::Schema,
    check: not_utf8,
};

fn not_utf8(context: &Context, report: &mut Report) {
    let (text, encoding) = (&context.checkpoint.text, context.file.encoding);
    if encoding.is_valid() {
        return;
    }
    // An editor may have guessed an encoding, and then shows some letter in its place.
    let first = |is_suspect: fn(char) -> bool| text.char_indices().find(|(_, c)| is_suspect(*c));
    let Some((start, c)) = first(|c| c == char::REPLACEMENT_CHARACTER).or_else(|| first(|c| !c.is_ascii())) else {
        return;
    };
    let fix = Fix::new("Convert from Windows-1252", Safety::Unsafe, FixAction::ConvertEncoding);
    let message = "This byte is not valid text, so nothing can be saved to this file; remove it, or convert the file to UTF-8, as from Windows-1252";
    report.add(Span::sized(start, c.len_utf8()), message).with_fix((encoding == Encoding::InvalidUtf8).then_some(fix));
}

pub const INVALID_JSON: Rule = Rule {
    id: "invalid-json",
    level: Level::Warning,
    levels: "",
    what: "A handoff in JSON breaks off or is malformed. Only what stands before the fault is read.",
    why: "The steps behind it are lost to every reader.",
    remedy: "Repair the JSON.",
    scope: Scope::Schema,
    check: invalid_json,
};

fn invalid_json(context: &Context, report: &mut Report) {
    if let Some(error) = &context.checkpoint.document.data_error {
        report.add(error.span, format!("The JSON cannot be read from here on: {}", error.cause));
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    #[test]
    fn an_old_file_gets_one_finding() {
        for text in [
            "⟦old-schema|# Checkpoint⟧\n\nTBD\n",
            "\n⟦old-schema|# Checkpoint: export⟧\n\n## Next steps\n\n- TBD\n",
            "⟦old-schema|# Checkpoint 3⟧\n**Activity:** export\n",
        ] {
            check(".checkpoint", text);
        }
    }

    #[test]
    fn anything_else_is_unknown() {
        for text in [
            "⟦unknown-schema|{\"step\": 4}⟧",
            "⟦unknown-schema|# Session checkpoint⟧\n",
            "⟦unknown-schema|# Checkpoints of the race⟧\n\nTBD\n",
        ] {
            check(".checkpoint", text);
        }
    }

    #[test]
    fn a_context_title_is_not_the_old_schema() {
        check(CONTEXT, &context("Export runs."));
    }

    #[test]
    fn the_template_does_not_make_a_blank_file_pass() {
        for path in [".checkpoint", BRIEFING, TIMESTAMPED, CONTEXT, "HANDOFF.md", ".planning/.continue-here.md"] {
            let fixed = check(path, "⟦empty-checkpoint|⟧ \n");
            let rules = Project::new().rules(path, &fixed);
            assert!(!rules.is_empty() && rules.iter().all(|rule| *rule == "placeholder"), "{path}: {rules:?}");
        }
    }
}
