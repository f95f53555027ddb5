//! What the thing under the cursor is.

use super::hints::{change_of, hints};
use super::links::{Link, Target, link_at};
use crate::checkpoint::Style;
use crate::evidence::Tickets;
use crate::formats::{FieldKind, Role};
use crate::handoff::{Drift, ListedTicket, LoggedCommit, Project, open_since};
use crate::syntax::date::{DateTime, age, parse_timestamp};
use crate::text::{Span, count, shorten};
use crate::workspace::{File, Resolver, Workspace, modified};

/// Plain text; whoever shows it as Markdown must escape it.
#[derive(Debug, PartialEq, Eq)]
pub struct Hover {
    pub span: Span,
    pub title: String,
    pub lines: Vec<String>,
}

pub fn hover(workspace: &Workspace, file: &File, drift: &Drift, offset: usize, now: DateTime) -> Option<Hover> {
    let link = link_at(workspace, file, offset)
        .filter(|link| file.checkpoint.shown(link.span) == file.checkpoint.raw(link.span));
    link.map(|link| of_link(workspace, file, drift, &link, now))
        .or_else(|| of_missing_path(workspace, file, drift, offset))
        .or_else(|| of_time(file, offset, now))
        .or_else(|| of_section(file, offset))
        .or_else(|| of_debt(workspace, file, offset, now))
}

fn of_link(workspace: &Workspace, file: &File, drift: &Drift, link: &Link, now: DateTime) -> Hover {
    let shown = Resolver::new(workspace, file).display(link.destination().0);
    let (title, lines) = match &link.target {
        Target::Plan(plan) => {
            let details = workspace.plan_details(plan);
            let lines = [
                details.status.as_ref().map(|status| format!("Status: {status}")),
                details.progress().map(|progress| format!("Progress: {progress}")),
                details.next_step().map(|step| format!("Next step: {}", shorten(&step.text, 200))),
                Some(shown),
            ];
            (
                details.title.as_ref().map_or_else(|| plan.id.clone(), |title| format!("{}: {title}", plan.id)),
                lines.into_iter().flatten().collect(),
            )
        }
        Target::Adr(adr) => (format!("ADR-{:03}: {}", adr.number, workspace.adr_title(&file.root, adr)), vec![shown]),
        // Facts only: a checkpoint may name any file, and its content is not ours to show.
        Target::Path(path, _) => {
            let kind = path.metadata().ok().filter(|metadata| metadata.is_file()).map_or_else(
                || "Folder".to_owned(),
                |metadata| count(usize::try_from(metadata.len()).unwrap_or(usize::MAX), "byte"),
            );
            let touched = modified(path).map(|touched| format!(", modified {}", age(touched, now))).unwrap_or_default();
            let change = change_of(drift, &shown)
                .map(|(label, details)| [vec![format!("Since this checkpoint: {label}")], details]);
            (shown, [vec![kind + &touched], change.unwrap_or_default().concat()].concat())
        }
    };
    Hover { span: link.span, title, lines }
}

fn of_missing_path(workspace: &Workspace, file: &File, drift: &Drift, offset: usize) -> Option<Hover> {
    let mention = file.checkpoint.mentions().paths.iter().find(|mention| mention.span.touches(offset))?;
    let hint = hints(workspace, file, drift, Span::at(mention.span.start)).pop()?;
    Some(Hover { span: mention.span, title: format!("Since this checkpoint: {}", hint.label), lines: hint.details })
}

pub fn of_ticket(file: &File, tickets: &Tickets, offset: usize) -> Option<Hover> {
    if tickets.is_empty() {
        return None;
    }
    let mention = file.checkpoint.ticket_mentions().into_iter().find(|mention| mention.span.touches(offset))?;
    let named = tickets.of(&file.checkpoint, &mention)?;
    let ticket = ListedTicket::new(named.ticket.as_ref()?, "");
    Some(Hover {
        span: mention.span,
        title: format!("{}: {}", named.id, ticket.title),
        lines: vec![ticket.standing(), ticket.url],
    })
}

/// A word that may be a commit's hash. Whether it is one, git tells.
pub fn hash_at(file: &File, offset: usize) -> Option<Span> {
    let (before, after) = file.checkpoint.masked().split_at_checked(offset)?;
    let word = Span::new(
        before.trim_end_matches(char::is_alphanumeric).len(),
        offset + after.len() - after.trim_start_matches(char::is_alphanumeric).len(),
    );
    let is_hexadecimal = file.checkpoint.shown(word).bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_hexadecimal && (7..=64).contains(&word.len())).then_some(word)
}

/// Asks git, so it is for a background thread.
pub fn of_commit(project: &Project, file: &File, hash: Span) -> Option<Hover> {
    let commit = project.repository()?.git.headline(file.checkpoint.raw(hash)).ok()??;
    let time = chrono::DateTime::from_timestamp(commit.committed, 0)?.fixed_offset();
    let local = time.with_timezone(&chrono::Local).format("%-d %B %Y, %H:%M");
    let logged = LoggedCommit::of(&commit);
    let line = format!("Commit {} of {local} ({})", logged.short_hash(), age(time, project.now));
    Some(Hover { span: hash, title: logged.subject, lines: vec![line] })
}

fn of_time(file: &File, offset: usize, now: DateTime) -> Option<Hover> {
    let checkpoint = &file.checkpoint;
    let field = checkpoint.fields.iter().find(|field| field.span.touches(offset));
    let is_own = |field: &&crate::syntax::Field| {
        [FieldKind::Updated, FieldKind::Time]
            .into_iter()
            .any(|kind| checkpoint.field_of(kind).is_some_and(|own| own.span == field.span))
    };
    let word = crate::syntax::word_around(&checkpoint.text, Span::at(offset))
        .trim_by(&checkpoint.text, |c| !c.is_alphanumeric());
    let (span, time) = match field {
        Some(field) => (
            field.span,
            Some(field)
                .filter(is_own)
                .and_then(|_| checkpoint.written_time())
                .or_else(|| parse_timestamp(&field.value).ok())?,
        ),
        None => (word, parse_timestamp(checkpoint.raw(word)).ok()?),
    };
    let local = time.date_time().with_timezone(&chrono::Local).format(if time.time.is_some() {
        "%A %-d %B %Y, %H:%M local time"
    } else {
        "%A %-d %B %Y"
    });
    Some(Hover { span, title: age(time.date_time(), now), lines: vec![local.to_string()] })
}

fn of_section(file: &File, offset: usize) -> Option<Hover> {
    let checkpoint = &file.checkpoint;
    let section = checkpoint
        .section_at(offset)
        .filter(|section| section.head.touches(offset) && section.style != Style::Continued)?;
    let spec = checkpoint.spec(section)?;
    let notes = [
        (spec.needs_text, "It must not be empty."),
        (spec.absence().is_some() && !spec.needs_text, "If there is nothing, write \"None\"."),
        (spec.is_private, "A private scratchpad: left out of summaries, findings and search."),
        (spec.is_quotation, "Quotes the earlier checkpoint; only secrets are checked from here on."),
        (spec.role == Some(Role::Debt), "An item carries forward until it is struck through, ticked or marked DONE."),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned());
    Some(Hover {
        span: section.head,
        title: spec.name.clone(),
        lines: [format!("Holds {}.", spec.purpose())].into_iter().chain(notes).collect(),
    })
}

fn of_debt(workspace: &Workspace, file: &File, offset: usize, now: DateTime) -> Option<Hover> {
    let entry = file.checkpoint.debt().into_iter().find(|entry| entry.span.touches(offset))?;
    if entry.is_resolved {
        return Some(Hover {
            span: entry.content,
            title: "Resolved".to_owned(),
            lines: vec!["It is not carried forward.".to_owned()],
        });
    }
    let (name, since, checkpoints) = open_since(workspace, file, &entry);
    let title = since.map_or_else(
        || "Open".to_owned(),
        |since| format!("Open since {} ({})", since.format("%Y-%m-%d"), age(since, now)),
    );
    Some(Hover {
        span: entry.content,
        title,
        lines: vec![format!("First listed in {name}; open in {}.", count(checkpoints, "checkpoint"))],
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rules::fixture::{Project, *};

    fn at(path: &str, text: &str) -> String {
        let project = Project::new()
            .with("plans/plan-12.md", "---\nstatus: active\n---\n# Export\n- [x] Worker\n- [ ] Retries\n")
            .with("docs/adr/0002-queue.md", "# Use a queue")
            .with("src/a.rs", "four")
            .with(
                ".ai/checkpoints/2026-03-01_09-00_export.md",
                &timestamped("- TODO: Cap the queue").replace("03-02", "03-01"),
            );
        let found = hover(
            &project.workspace,
            &project.file(path, &text.replace("$0", "")),
            &Drift::default(),
            text.find("$0").unwrap(),
            now(),
        );
        found.map(|hover| format!("{} | {}", hover.title, hover.lines.join(" | "))).unwrap_or_default()
    }

    #[test]
    fn each_kind_of_thing_has_a_hover() {
        assert_eq!(
            at(".checkpoint", &session("`pl$0an-012`")),
            "plan-012: Export | Status: active | Progress: 1/2 | Next step: Retries | plans/plan-12.md"
        );
        assert_eq!(at(".checkpoint", &session("ADR$0-2")), "ADR-002: Use a queue | docs/adr/0002-queue.md");
        assert!(at(".checkpoint", &session("`src/a.rs:1$02`")).starts_with("src/a.rs | 4 bytes, modified"));
        assert!(at(".checkpoint", &session("Export").replace("T17", "T$017")).starts_with("1d ago"));
        assert!(
            at(".checkpoint", &session("Export").replace("## Open", "## Op$0en"))
                .starts_with("Open threads | Holds the next steps")
        );
        assert!(at(TIMESTAMPED, &timestamped("- Cap the $0queue")).starts_with("Open since 2026-03-01"));
        assert_eq!(at(".checkpoint", &session("Ex$0port")), "");
    }
}
