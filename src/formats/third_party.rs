//! Formats in wide use that others own. They are written as their own readers expect them.

use super::Level::Warning;
use super::Requirement::{Expected, Extra, Optional};
use super::place::DOCS;
use super::storage::{self, folders};
use super::vocabulary::{common_fields, common_sections, fallback_sections, next_step_names};
use super::{FieldKind, FieldSpec, Format, Layout, Place, Recognition, Role, SectionSpec, Storage, Update};

/// Real files drift from their templates, so the common names are understood beside the declared ones.
fn lenient(id: &str, fields: Vec<FieldSpec>, sections: Vec<SectionSpec>) -> Format {
    Format {
        id: id.into(),
        fields: fields.into_iter().chain(common_fields()).collect(),
        sections: sections.into_iter().chain(common_sections()).chain(fallback_sections()).collect(),
        is_lenient: true,
        ..Format::default()
    }
}

fn handoff_folders() -> Vec<Place> {
    ["handoffs", "handoff", ".handoffs", ".handoff"].map(Place::below).to_vec()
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
        places: vec![Place::anywhere(".continue-here.md")],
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
            aliases: next_step_names(),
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
        places: handoff_folders(),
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
        SectionSpec { aliases: next_step_names(), ..SectionSpec::new("Remaining Work", Role::Next, Expected(Warning)) },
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

pub fn handoff() -> Format {
    let names = [
        "handoff.md",
        "handoff-*.md",
        "handoff_*.md",
        "session?handoff.md",
        "session?handoff?*.md",
        "checkpoint.md",
        "continuity.md",
    ];
    let folders = [
        Place::inside(&["thoughts", "ledgers"], "*.md"),
        Place::inside(&["memory-bank"], "activeContext.md"),
        Place::rooted(&[".ai", "checkpoints"], "*.md"),
        Place::rooted(&[DOCS, "context", "checkpoints"], "*.md"),
    ];
    let places = folders
        .into_iter()
        .chain(names.map(Place::anywhere))
        .map(Place::in_any_case)
        .chain(handoff_folders())
        .collect();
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
