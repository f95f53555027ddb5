//! Formats in wide use that others own. They are written as their own readers expect them.

use super::Level::Warning;
use super::Requirement::{Expected, Extra, Optional};
use super::place::{DATA, DOCS, TEXT};
use super::storage::{self, folders};
use super::vocabulary::{common_fields, common_sections, names};
use super::{FieldKind, FieldSpec, Format, Layout, Place, Recognition, Role, SectionSpec, Storage, Update};
use crate::lexicon::Concept;

/// Real files drift from their templates, so the common names are understood beside the declared ones.
fn lenient(id: &str, fields: Vec<FieldSpec>, sections: Vec<SectionSpec>) -> Format {
    Format {
        id: id.into(),
        fields: fields.into_iter().chain(common_fields()).collect(),
        sections: sections.into_iter().chain(common_sections()).collect(),
        is_lenient: true,
        ..Format::default()
    }
}

pub fn gsd() -> Format {
    let fields = vec![
        FieldSpec::new("phase", FieldKind::Slug, None),
        FieldSpec::new("task", FieldKind::Text, None),
        FieldSpec::new("total_tasks", FieldKind::Text, None),
        FieldSpec::new("status", FieldKind::Status(&[]), None),
        FieldSpec::new("last_updated", FieldKind::Updated, None),
    ];
    let sections = vec![
        SectionSpec::new("current_state", Role::Goal, Expected(Warning)),
        SectionSpec::new("completed_work", Role::Done, Expected(Warning)),
        SectionSpec::new("remaining_work", Role::Next, Expected(Warning)),
        SectionSpec::new("decisions_made", Role::Decisions, Expected(Warning)),
        SectionSpec::new("blockers", Role::Blocked, Expected(Warning)),
        SectionSpec::new("context", Role::Notes, Expected(Warning)),
        SectionSpec { is_prose: true, ..SectionSpec::new("next_action", Role::Next, Expected(Warning)) },
        SectionSpec::new("state", Role::State, Extra),
        SectionSpec::new("constraints", Role::Constraints, Extra),
        SectionSpec::new("debt", Role::Debt, Extra),
        SectionSpec::new("files", Role::Files, Extra),
        SectionSpec::new("plans", Role::Plans, Extra),
        SectionSpec::new("tests", Role::Tests, Extra),
    ];
    Format {
        storage: Some(Storage {
            folder: folders(&[".planning"]),
            name: ".continue-here.md".into(),
            update: Update::Current,
            fields: storage::fields(&[("phase", "{topic}"), ("status", "{status}"), ("last_updated", "{time}")]),
            statuses: ["in_progress", "blocked", "complete"],
            repeats_first_step: Some("next_action"),
            ..Storage::default()
        }),
        places: vec![Place::anywhere(".continue?here*.md").in_any_case()],
        layout: Layout::Tags,
        slot_words: "[timestamp] [name] [reason]",
        ..lenient("gsd", fields, sections)
    }
}

pub fn humanlayer() -> Format {
    let fields = vec![
        FieldSpec::new("date", FieldKind::Updated, None),
        FieldSpec::new("researcher", FieldKind::Agent, None),
        FieldSpec::new("git_commit", FieldKind::Commit, None),
        FieldSpec::new("branch", FieldKind::Branch, None).or("git branch"),
    ];
    let sections = vec![
        SectionSpec::new("Task(s)", Role::Goal, Optional).or("tasks, task"),
        SectionSpec::new("Critical References", Role::Files, Optional),
        SectionSpec::new("Recent changes", Role::Done, Optional),
        SectionSpec::new("Learnings", Role::Notes, Optional),
        SectionSpec::new("Artifacts", Role::Files, Optional),
        SectionSpec {
            aliases: names(Concept::NextHeading),
            ..SectionSpec::new("Action Items & Next Steps", Role::Next, Expected(Warning))
        },
        SectionSpec::new("Other Notes", Role::Notes, Optional),
    ];
    Format {
        storage: Some(Storage {
            folder: folders(&["thoughts", "shared", "handoffs", "general"]),
            name: "{date}_{hour}-{minute}-{second}_{topic}.md".into(),
            update: Update::Successor,
            title: "# Handoff: {title}",
            fields: storage::fields(&[
                ("date", "{time}"),
                ("researcher", "{agent}"),
                ("git_commit", "{commit}"),
                ("branch", "{branch}"),
                ("repository", "{project}"),
                ("topic", "{title}"),
                ("status", "complete"),
                ("last_updated", "{date}"),
                ("last_updated_by", "{agent}"),
                ("type", "implementation_strategy"),
            ]),
            more_sections: &[
                "Task(s)",
                "Critical References",
                "Recent changes",
                "Learnings",
                "Artifacts",
                "Other Notes",
            ],
            numbers_steps: true,
            ..Storage::default()
        }),
        places: vec![Place::in_handoff_folders(&["md"])],
        recognition: &[Recognition::Fields(&["date", "git commit"])],
        is_series: true,
        status_is_of_the_document: true,
        ..lenient("humanlayer", fields, sections)
    }
}

pub fn softaworks() -> Format {
    let sections = vec![
        SectionSpec::new("Session Metadata", None, Optional),
        SectionSpec::new("Current State Summary", Role::Goal, Expected(Warning)),
        SectionSpec::new("Important Context", Role::Notes, Expected(Warning)),
        SectionSpec::new("Immediate Next Steps", Role::Next, Expected(Warning)),
    ];
    Format {
        storage: Some(Storage {
            folder: folders(&[".claude", "handoffs"]),
            name: "{date}-{hour}{minute}{second}-{topic}.md".into(),
            update: Update::Successor,
            title: "# Handoff: {title}",
            // Its own scripts look for these labels without emphasis.
            opening: "## Session Metadata\n\n- Created: now\n- Project: here\n- Branch: none\n\n## Handoff Chain\n\n- **Continues from**: None",
            fields: storage::fields(&[
                ("Created", "{date} {clock}"),
                ("Project", "{root}"),
                ("Branch", "{branch}"),
                ("Continues from", "{link}"),
            ]),
            numbers_steps: true,
            ..Storage::default()
        }),
        places: vec![Place::inside(&[".claude", "handoffs"], "*.md")],
        recognition: &[Recognition::Section("session metadata")],
        labelled_fields: true,
        is_series: true,
        slot_words: "[TASK_TITLE] [TIMESTAMP] [PROJECT_PATH] [GIT_BRANCH] [APPROX_DURATION]",
        ..lenient("softaworks", vec![FieldSpec::new("Created", FieldKind::Updated, None)], sections)
    }
}

pub fn gstack() -> Format {
    let sections = vec![
        SectionSpec::new("Summary", Role::Goal, Optional),
        SectionSpec::new("Decisions Made", Role::Decisions, Optional),
        SectionSpec {
            aliases: names(Concept::NextHeading),
            ..SectionSpec::new("Remaining Work", Role::Next, Expected(Warning))
        },
        SectionSpec::new("Notes", Role::Notes, Optional),
    ];
    Format {
        places: vec![Place::inside(&[".gstack", "projects", "*", "checkpoints"], "*.md").detached()],
        recognition: &[Recognition::Fields(&["branch", "timestamp"])],
        is_series: true,
        slot_words: "{title}",
        ..lenient("gstack", vec![FieldSpec::new("timestamp", FieldKind::Updated, None)], sections)
    }
}

/// What the `/whats-next` command of several agents writes.
pub fn whats_next() -> Format {
    let sections = vec![
        SectionSpec::new("original_task", Role::Goal, Optional),
        SectionSpec::new("work_completed", Role::Done, Optional),
        SectionSpec::new("work_remaining", Role::Next, Optional),
        SectionSpec::new("attempted_approaches", Role::Constraints, Optional),
        SectionSpec::new("critical_context", Role::Notes, Optional),
        SectionSpec::new("current_state", Role::State, Optional),
    ];
    Format {
        places: vec![Place::anywhere("whats?next.md").in_any_case()],
        recognition: &[Recognition::AnyTag],
        layout: Layout::Tags,
        ..lenient("whats-next", Vec::new(), sections)
    }
}

pub fn data() -> Format {
    let places = [Concept::HandoffName, Concept::LikelyHandoffName].map(|names| Place::named(names, DATA));
    let sections = vec![
        SectionSpec::new("next action", Role::Next, Optional),
        SectionSpec::new("failed", Role::Constraints, Optional),
    ];
    Format {
        // Programs keep their settings and their state under such names too.
        places: places.into_iter().chain([Place::in_handoff_folders(DATA)]).collect(),
        recognition: &[Recognition::HandsWorkOver],
        is_data: true,
        ..lenient("data", Vec::new(), sections)
    }
}

pub fn handoff() -> Format {
    let certain = [
        Place::inside(&["thoughts", "ledgers"], "*.md"),
        Place::inside(&["memory-bank"], "activeContext.md"),
        Place::rooted(&[".ai", "checkpoints"], "*.md"),
        Place::rooted(&[DOCS, "context", "checkpoints"], "*.md"),
        Place::inside(&[".planning"], "state.md"),
        Place::inside(&[".remember"], "remember.md"),
        Place::anywhere("checkpoint.md"),
        Place::anywhere("continuity.md"),
        Place::anywhere("task?plan.md"),
        Place::named(Concept::HandoffName, TEXT),
        Place::in_handoff_folders(&["md"]),
    ];
    let doubtful = [
        Place::named(Concept::LikelyHandoffName, TEXT).needing(Recognition::TellsOfWork),
        Place::in_handoff_folders(TEXT).needing(Recognition::TellsOfWork),
        Place::named(Concept::DoubtfulHandoffName, TEXT).needing(Recognition::HandsWorkOver),
    ];
    let places = certain.into_iter().chain(doubtful).map(Place::in_any_case).collect();
    let storage = Storage {
        name: "HANDOFF.md".into(),
        update: Update::Current,
        title: "# Handoff: {title}",
        fields: storage::fields(&[("Status", "{status}"), ("Agent", "{agent}")]),
        more_sections: &["Goal", "Next steps"],
        statuses: ["", "Blocked", "Complete"],
        numbers_steps: true,
        ..Storage::default()
    };
    Format {
        storage: Some(storage),
        places,
        labelled_fields: true,
        is_free_form: true,
        ..lenient("handoff", Vec::new(), Vec::new())
    }
}
