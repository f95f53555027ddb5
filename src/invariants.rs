//! What must hold of our scanners and the migration for any input. Run by the fuzzers in `.fuzz/`,
//! and on seeded input by the tests.

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use crate::app::Recovery;
use crate::checkpoint::migration::{Facts, migrate};
use crate::checkpoint::{Checkpoint, Schema, Section, Style, placeholders, silencing, suspicious};
use crate::formats::{self, Format, Role};
use crate::handoff::{Digest, LoggedSession};
use crate::logs::{Agent, Log, read_rows};
use crate::lsp::framing::{Frame, MAX_MESSAGE_BYTES, next_frame};
use crate::report::recovery_text;
use crate::syntax::{Document, Parser, date, escape, name_key, yaml_scalar};
use crate::text::{Span, apply_edits};

fn read(text: &str, id: &str) -> Checkpoint {
    let format: Option<Arc<Format>> = formats::built_in().iter().find(|format| format.id == id).cloned();
    Checkpoint::read(text, &format.unwrap_or_default())
}

fn assert_fit(text: &str, spans: impl IntoIterator<Item = Span>) {
    for span in spans {
        assert!(text.get(span.start..span.end).is_some(), "{span:?} does not fit {text:?}");
    }
}

fn assert_ordered(text: &str, spans: Vec<Span>) {
    assert!(spans.is_sorted_by(|a, b| a.end <= b.start), "{spans:?} overlap in {text:?}");
    assert_fit(text, spans);
}

/// Free-form text, JSON and YAML, with all that is read from them.
pub fn handoffs(text: &str) {
    for checkpoint in [read(text, "handoff"), read(text, "data")] {
        assert_ordered(text, checkpoint.document.lines.iter().map(|line| line.span).collect());
        assert_eq!(checkpoint.masked().len(), text.len());
        assert_fit(checkpoint.masked(), checkpoint.ticket_mentions().iter().map(|mention| mention.span));
        assert_fit(text, checkpoint.commit_claims());
        assert_fit(text, placeholders::find(&checkpoint));
        let entries = [checkpoint.next_steps(), checkpoint.whole_goal(), checkpoint.constraints()];
        assert_fit(text, entries.iter().flatten().flat_map(|entry| [entry.content, entry.span]));
    }
}

/// All that is parsed and searched for in a checkpoint, as text to compare.
fn all_that_is_read(checkpoint: &Checkpoint) -> String {
    let Checkpoint { document, sections, .. } = checkpoint;
    let (mentions, secrets, suspicions) = (checkpoint.mentions(), checkpoint.secrets(), checkpoint.suspicions());
    let (placeholders, undecided) = (placeholders::find(checkpoint), checkpoint.undecided_words());
    format!("{document:?}\n{sections:?}\n{mentions:?}\n{secrets:?}\n{suspicions:?}\n{placeholders:?}\n{undecided:?}")
}

/// Each version of a text, read with the help of the one before, is read as it would be afresh.
pub fn versions(texts: &[String]) {
    for id in ["handoff", "context", "briefing"] {
        let (mut earlier, mut parser) = (read("", id), Parser::incremental());
        for text in texts {
            let edited = earlier.reparse(text.clone(), Arc::clone(&earlier.format), &mut parser);
            assert_eq!(
                all_that_is_read(&edited),
                all_that_is_read(&read(text, id)),
                "{id}: {:?} to {text:?}",
                earlier.text
            );
            earlier = edited;
        }
    }
}

/// A text whose middle is replaced and put back: `before§old§new§after`.
pub fn edits(text: &str) {
    let mut parts = text.splitn(4, '§');
    let [before, old, new, after] = std::array::from_fn(|_| parts.next().unwrap_or_default());
    versions(&[old, new, old].map(|middle| format!("{before}{middle}{after}")));
}

pub fn front_matter(body: &str) {
    let text = format!("---\n{body}");
    for found in Document::plain(&text).front_matter.iter() {
        assert_fit(
            &text,
            found
                .fields
                .iter()
                .flat_map(|field| [field.name, field.span])
                .chain([found.span, found.inner])
                .chain(found.error.as_ref().map(|error| error.span)),
        );
    }
    // The parser reads a no-break space as two spaces.
    let value = body.replace('\u{a0}', " ");
    let written = Document::plain(&format!("---\nkey: {}\n---\n", yaml_scalar(&value))).front_matter;
    assert_eq!(written.and_then(|written| Some(written.fields.first()?.value.clone())).as_deref(), Some(value.trim()));
}

pub fn tags(text: &str) {
    let briefing = read(text, "briefing");
    assert_ordered(text, briefing.document.lines.iter().map(|line| line.span).collect());
    assert_ordered(text, briefing.sections.iter().map(|section| Span::new(section.head.start, section.end)).collect());
    assert_fit(
        text,
        briefing
            .sections
            .iter()
            .flat_map(|section| [section.name, section.head, section.body, briefing.written_body(section)]),
    );
    // Whatever a value holds, it opens and closes nothing.
    let saved = read(
        &format!(
            "<goal>\n{}\n</goal>\n<remaining>\n{}\n</remaining>\n<files/>\n",
            escape::prose(text),
            escape::item("1.", text)
        ),
        "briefing",
    );
    assert_eq!(
        saved.sections.iter().map(|section| section.role).collect::<Vec<_>>(),
        [Role::Goal, Role::Next, Role::Files].map(Some),
        "{:?}",
        saved.text
    );
}

pub fn inline_spans(text: &str) {
    let handoff = read(text, "handoff");
    assert_ordered(text, handoff.document.inlines.iter().map(|inline| inline.span).collect());
    assert_ordered(text, placeholders::find(&handoff));
    assert_ordered(text, handoff.secrets().iter().map(|secret| secret.span).collect());
    assert_eq!(handoff.masked().len(), text.len());
    let mentions = handoff.mentions();
    assert_fit(
        text,
        mentions
            .paths
            .iter()
            .map(|mention| mention.span)
            .chain(mentions.plans.iter().chain(&mentions.adrs).map(|id| id.span)),
    );
    assert_fit(
        text,
        suspicious::find(text)
            .iter()
            .map(|found| found.span)
            .chain(silencing::directives(&handoff).into_iter().flat_map(|directive| directive.rules)),
    );
    assert_fit(
        text,
        handoff.next_steps().iter().map(|entry| entry.content).chain(handoff.goal().map(|(_, span)| span)),
    );
    for mention in &mentions.paths {
        assert!(!handoff.other_readings(mention).contains(&mention.path));
        handoff.calls_absent(mention);
    }
}

pub fn dates(text: &str) {
    for found in date::parse_timestamp(text).into_iter().chain(date::parse_name(text, true).map(|(time, _)| time)) {
        if found.zone.is_some() && found.naive().format("%Y").to_string().len() == 4 {
            assert_eq!(
                date::parse_timestamp(&date::rfc3339(found.date_time())).map(date::Timestamp::date_time),
                Ok(found.date_time())
            );
        }
    }
    date::parse_time(text);
}

pub fn framing(bytes: &[u8]) {
    let mut input = bytes;
    while let Some(frame) = next_frame(&mut input) {
        assert!(!matches!(&frame, Frame::Body(body) if body.len() as u64 > MAX_MESSAGE_BYTES));
        crate::lsp::transport::Transport::default().read(frame);
    }
    let framed = [format!("Content-Length: {}\r\n\r\n", bytes.len()).as_bytes(), bytes].concat();
    assert_eq!(next_frame(&mut framed.as_slice()), Some(Frame::Body(bytes.to_vec())));
}

/// Whatever an agent's log holds, its digest is short and cannot steer a terminal.
pub fn logs(rows: &[u8]) {
    for agent in [Agent::Claude, Agent::Codex, Agent::Gemini, Agent::Copilot, Agent::OpenCode] {
        let Some(session) = read_rows(agent, rows).ok().filter(|session| session.events > 0) else { continue };
        let files: Vec<String> = session.files.iter().map(|path| path.display().to_string()).collect();
        let log = Log { agent, id: "a".to_owned(), path: "".into(), folder: "".into(), last_active: UNIX_EPOCH };
        let recovery = Recovery {
            session: Some(Digest::of(
                &LoggedSession { log, session, is_recovered: false },
                &files,
                &Default::default(),
            )),
            ..Recovery::default()
        };
        let text = recovery_text(&recovery, chrono::DateTime::UNIX_EPOCH.fixed_offset());
        assert!(text.len() <= 8192, "{} bytes: {text}", text.len());
        assert!(!text.contains(|c: char| c.is_control() && !"\n\t".contains(c)), "{text:?}");
    }
}

/// Migrates `# Checkpoint` and `body`, and gives the result. No word may be lost but the old schema's labels.
pub fn migration(body: &str) -> String {
    const LABELS: &str = "checkpoint activity date session context progress next steps";
    let old = read(&format!("# Checkpoint\n\n{body}"), "session");
    let facts = Facts {
        file_time: chrono::DateTime::UNIX_EPOCH.fixed_offset(),
        session_id: "9f31c0e".to_owned(),
        active_plans: Vec::new(),
    };
    if old.schema == Schema::Current {
        // Only a merge conflict can hide a current file below the old title.
        assert!(!old.conflicts().is_empty(), "{body:?} is read as current");
        assert!(migrate(&old, &facts).is_none());
        return old.text;
    }
    let new = read(&apply_edits(&old.text, migrate(&old, &facts).as_slice()), "session");
    assert_eq!(new.schema, Schema::Current);
    assert!(migrate(&new, &facts).is_none());
    // A heading that the author wrote within the focus is read as an extra section, as it is after a save.
    let focus_end = new.sections_of(Role::Plans).first().map_or(0, |plans| plans.head.start);
    let is_extra = |section: &&Section| {
        let name = new.raw(section.name);
        section.style == Style::Heading(3)
            && section.head.start < focus_end
            && old.document.headings.iter().any(|heading| old.raw(heading.title) == name)
    };
    let roles: Vec<_> = new.sections.iter().filter(|section| !is_extra(section)).map(|section| section.role).collect();
    assert_eq!(roles, [Role::Goal, Role::Plans, Role::Next, Role::Notes].map(Some), "{body:?} gave {:?}", new.text);
    let is_label = |word: &str| LABELS.split(' ').any(|label| label == name_key(word));
    let words = body
        .split(|c: char| !c.is_alphabetic() && c != '\'' && c != '’')
        .filter(|word| word.chars().filter(|c| c.is_alphabetic()).count() > 1 && !is_label(word));
    for word in words {
        assert!(new.text.contains(word), "{word:?} of {body:?} is not in {:?}", new.text);
    }
    new.text
}
