//! The four formats that `save` writes.

use super::Level::{Error, Warning};
use super::Requirement::{Expected, Extra, Optional};
use super::place::DOCS;
use super::storage::{fields, folders};
use super::{
    Base, FieldKind, FieldSpec, Format, Layout, Place, Pointer, Recognition, Role, SectionSpec, SizeLimit, StampPlace,
    Storage, Update,
};

const STATUSES: &[&str] = &["IN_PROGRESS", "COMPLETED", "DONE", "BLOCKED", "RESUMED", "MIGRATED"];

/// Adds a section for each role that the format lacks, so that `save` loses nothing it is given.
pub(super) fn with_extras(layout: Layout, mut sections: Vec<SectionSpec>) -> Vec<SectionSpec> {
    let extras = [
        (Role::State, "Current state", "state"),
        (Role::Done, "Completed", "completed"),
        (Role::Blocked, "Blocked", "blocked"),
        (Role::Decisions, "Decisions", "decisions"),
        (Role::Constraints, "Constraints", "constraints"),
        (Role::Debt, "Debt", "debt"),
        (Role::Files, "Files", "files"),
        (Role::Plans, "Plans", "plans"),
        (Role::Tests, "Tests", "tests"),
        (Role::Notes, "Notes", "notes"),
    ];
    for (role, heading, tag) in extras {
        if sections.iter().all(|spec| spec.role != Some(role)) {
            let aliases = match role {
                Role::Blocked => "blockers",
                Role::Plans => "active plans, plan",
                Role::Debt => "technical debt",
                _ => "",
            };
            sections
                .push(SectionSpec::new(if layout == Layout::Tags { tag } else { heading }, role, Extra).or(aliases));
        }
    }
    sections
}

pub fn session() -> Format {
    let sections = vec![
        SectionSpec::new("Session focus", Role::Goal, Expected(Warning)).not_empty(),
        SectionSpec::new("Active plans", Role::Plans, Expected(Warning)),
        SectionSpec::new("Open threads", Role::Next, Expected(Warning)),
        SectionSpec { is_private: true, ..SectionSpec::new("Notes", Role::Notes, Expected(Warning)) },
    ];
    Format {
        id: "session".into(),
        storage: Some(Storage {
            name: ".checkpoint".into(),
            title: "# Session checkpoint",
            nests_extras: true,
            ..Storage::default()
        }),
        is_native: true,
        is_personal: true,
        has_old_schema: true,
        places: vec![Place::rooted(&[], ".checkpoint")],
        title: "# Session checkpoint",
        fields: vec![
            FieldSpec::new("Last update", FieldKind::Updated, Warning).or("last updated"),
            FieldSpec::new("Session id", FieldKind::SessionId, Warning),
        ],
        labelled_fields: true,
        sections: with_extras(Layout::Headings, sections),
        size_limit: SizeLimit::Bytes(8 * 1024),
        ..Format::default()
    }
}

/// The schema that `.checkpoint` had before. Roles say where the migration takes a section.
pub fn old_session() -> Format {
    Format {
        id: "session".into(),
        fields: vec![
            FieldSpec::new("Activity", FieldKind::Text, None),
            FieldSpec::new("Status", FieldKind::Status(&[]), None),
            FieldSpec::new("Date", FieldKind::Updated, None),
            FieldSpec::new("Session", FieldKind::SessionId, None),
        ],
        labelled_fields: true,
        sections: vec![
            SectionSpec::new("Activity", Role::Goal, Optional),
            SectionSpec::new("Status", None, Optional),
            SectionSpec::new("Context", Role::State, Optional),
            SectionSpec::new("Progress", Role::Done, Optional),
            SectionSpec::new("Decisions made", None, Optional),
            SectionSpec::new("Next steps", Role::Next, Optional),
            SectionSpec::new("Artifacts produced", None, Optional),
        ],
        ..Format::default()
    }
}

pub fn briefing() -> Format {
    let sections = vec![
        SectionSpec::new("goal", Role::Goal, Expected(Error)).not_empty(),
        SectionSpec::new("plan-ref", Role::Plans, Expected(Error)).not_empty(),
        SectionSpec::new("completed", Role::Done, Expected(Error)),
        SectionSpec::new("remaining", Role::Next, Expected(Error)).not_empty(),
        SectionSpec::new("blocked", Role::Blocked, Expected(Error)),
        SectionSpec::new("decisions-log", Role::Decisions, Expected(Error)),
        SectionSpec::new("files", Role::Files, Expected(Error)),
        SectionSpec::new("dev-servers", Role::Servers, Expected(Error)),
    ];
    Format {
        id: "briefing".into(),
        storage: Some(Storage {
            base: Base::Handoffs,
            name: "{date}-{topic}/briefing.md".into(),
            pointer: Pointer::Terminal,
            stamp: StampPlace::End,
            numbers_steps: true,
            ..Storage::default()
        }),
        is_native: true,
        needs_absolute_paths: true,
        is_ordered: true,
        must_be_decided: true,
        stale_after_days: Some(2),
        has_untimed_name: true,
        places: vec![Place::anywhere("briefing.md").detached()],
        recognition: &[Recognition::InHandoffs, Recognition::AnyTag],
        layout: Layout::Tags,
        sections: with_extras(Layout::Tags, sections),
        ..Format::default()
    }
}

pub fn timestamped() -> Format {
    let sections = vec![
        SectionSpec::new("Session Summary", Role::Goal, Expected(Error)).not_empty(),
        SectionSpec::new("Changes Made", Role::Done, Expected(Warning)),
        SectionSpec::new("Decisions (ADRs)", Role::Decisions, Expected(Warning)).or("decisions"),
        SectionSpec::new("Technical Debt (Iterative)", Role::Debt, Expected(Warning)).or("technical debt"),
        SectionSpec::new("Files Modified", Role::Files, Expected(Warning)),
        SectionSpec::new("Tests", Role::Tests, Expected(Warning)),
        SectionSpec::new("Next Steps", Role::Next, Expected(Error)),
        SectionSpec {
            is_quotation: true,
            ..SectionSpec::new("Previous Context (Iteration)", None, Optional).or("previous context")
        },
    ];
    Format {
        id: "timestamped".into(),
        storage: Some(Storage {
            folder: folders(&[".ai", "checkpoints"]),
            name: "{date}_{hour}-{minute}_{topic}.md".into(),
            update: Update::Successor,
            pointer: Pointer::Latest,
            title: "# Checkpoint: {title}",
            fields: fields(&[
                ("date", ""),
                ("time", ""),
                ("agent", "{agent}"),
                ("feature", "{topic}"),
                ("status", "{status}"),
                ("duration", "{duration}"),
                ("checkpoint", "{file}"),
                ("previous", "{previous}"),
            ]),
            stamp: StampPlace::FrontMatter,
            numbers_steps: true,
            statuses: ["IN_PROGRESS", "BLOCKED", "COMPLETED"],
            debt_prefix: "TODO: ",
            lists_changed_files: true,
            ..Storage::default()
        }),
        is_native: true,
        places: vec![Place::rooted(&[".ai", "checkpoints"], "*.md")],
        recognition: &[Recognition::TimedName, Recognition::Fields(&["date", "time"])],
        fields: vec![
            FieldSpec::new("date", FieldKind::Updated, Error),
            FieldSpec::new("time", FieldKind::Time, Error),
            FieldSpec::new("agent", FieldKind::Agent, Warning),
            FieldSpec::new("feature", FieldKind::Slug, Warning),
            FieldSpec::new("status", FieldKind::Status(STATUSES), Error),
            FieldSpec::new("duration", FieldKind::Text, None),
            FieldSpec::new("checkpoint", FieldKind::Text, None),
            FieldSpec::new("previous", FieldKind::Previous, None),
        ],
        sections: with_extras(Layout::Headings, sections),
        is_series: true,
        name_pattern: Some("YYYY-MM-DD_HH-MM_slug.md"),
        slot_words: "[slug] [feature] [agent] [name] [description] [decision] [filename]",
        ..Format::default()
    }
}

pub fn context() -> Format {
    let sections = vec![
        SectionSpec::new("Goal", Role::Goal, Expected(Error)).not_empty(),
        SectionSpec::new("Current State", Role::State, Expected(Error)).not_empty(),
        SectionSpec::new("Key Decisions", Role::Decisions, Expected(Warning)),
        SectionSpec::new("Breaking Changes", None, Expected(Warning)),
        SectionSpec::new("Open Questions / Next Steps", Role::Next, Expected(Error))
            .or("next steps, open questions and next steps, next steps open questions, next steps and open questions, open questions"),
        SectionSpec::new("Relevant Files", Role::Files, Expected(Warning)),
    ];
    Format {
        id: "context".into(),
        storage: Some(Storage {
            folder: folders(&[DOCS, "context", "checkpoints"]),
            name: "{date}-{topic}.md".into(),
            base: Base::MainWorktree,
            update: Update::SameTopic,
            title: "# Checkpoint: {title}",
            fields: fields(&[
                ("title", "{title}"),
                ("slug", "{stem}"),
                ("topic", "{slug}"),
                ("created", "{date}"),
                ("updated", ""),
                ("type", "checkpoint"),
            ]),
            stamp: StampPlace::FrontMatter,
            ..Storage::default()
        }),
        is_native: true,
        has_untimed_name: true,
        places: vec![Place::rooted(&[DOCS, "context", "checkpoints"], "*.md")],
        recognition: &[Recognition::FieldValue("type", "checkpoint"), Recognition::Sections(2), Recognition::Blank],
        title: "# Checkpoint: <short title>",
        fields: vec![
            FieldSpec::new("title", FieldKind::Text, None),
            FieldSpec::new("slug", FieldKind::Text, None),
            FieldSpec::new("topic", FieldKind::Slug, Warning),
            FieldSpec::new("created", FieldKind::Created, None),
            FieldSpec::new("updated", FieldKind::Updated, Warning),
            FieldSpec::new("type", FieldKind::Text, None),
        ],
        sections: with_extras(Layout::Headings, sections),
        name_pattern: Some("YYYY-MM-DD-slug.md"),
        size_limit: SizeLimit::Lines(150),
        slot_words: "<title> <slug> <topic> <decision> <rationale> <change> <impact> <item> <question> <path> <why> <goal>",
        ..Format::default()
    }
}
