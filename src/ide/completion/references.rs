//! Plans, decision records, and open items from other files.

use super::{Completion, CompletionKind, Cursor, MAX_ITEMS, has_words, starts_with};
use crate::checkpoint::{Entry, debt};
use crate::formats::{self, Role};
use crate::text::shorten;
use crate::workspace::{path_in_text, relative};

pub fn plans(cursor: &Cursor) -> Vec<Completion> {
    let typed = cursor.typed(cursor.word);
    let in_section = cursor.role == Some(Role::Plans) && (cursor.leads() || cursor.opener == Some('`'));
    if !(in_section || starts_with(typed, "plan-")) || cursor.opener == Some('(') {
        return Vec::new();
    }
    let as_path = in_section && cursor.file.format().needs_absolute_paths;
    let plans = cursor.workspace.plans(cursor.file);
    let mut found: Vec<_> = plans.all.iter().rev().map(|plan| (plan, cursor.workspace.plan_details(plan))).collect();
    found.retain(|(plan, details)| {
        let short = plan.number.map(|number| format!("plan-{number}")).unwrap_or_default();
        let is_begun = [&plan.id, &short].iter().any(|id| starts_with(id, typed))
            || (as_path && starts_with(&plan.path.to_string_lossy(), typed));
        let words = if starts_with(typed, "plan-") { typed.get("plan-".len()..).unwrap_or(typed) } else { typed };
        is_begun
            || (!words.starts_with(|c: char| c.is_ascii_digit())
                && has_words(&format!("{} {}", plan.id, details.title.as_deref().unwrap_or_default()), words))
    });
    found.sort_by_key(|(plan, details)| (details.is_finished(), std::cmp::Reverse(plan.number)));
    let item = |(plan, details): (&crate::workspace::Plan, std::sync::Arc<crate::workspace::PlanDetails>)| {
        // Outside a plans section, a name alone is just a word.
        let needs_path = plan.number.is_none() && cursor.role != Some(Role::Plans);
        let text = match relative(&cursor.file.root, &plan.path) {
            _ if as_path => path_in_text(&plan.path),
            Some(path) if needs_path => path,
            _ => plan.id.clone(),
        };
        cursor.closed(CompletionKind::Reference, &text).labelled(&plan.id).detailed(details.summary())
    };
    found.into_iter().map(item).collect()
}

pub fn adrs(cursor: &Cursor) -> Vec<Completion> {
    let typed = cursor.typed(cursor.word);
    let in_section = cursor.role == Some(Role::Decisions)
        && cursor.in_item
        && starts_with("ADR", typed)
        && cursor.typed(cursor.content).len() <= typed.len() + 1;
    if !(in_section || starts_with(typed, "adr")) {
        return Vec::new();
    }
    let root = &cursor.file.root;
    let adrs = cursor.workspace.adrs(root);
    let ids = adrs
        .iter()
        .rev()
        .map(|adr| (format!("ADR-{:03}", adr.number), adr))
        .filter(|(id, adr)| starts_with(id, typed) || starts_with(&format!("ADR-{}", adr.number), typed));
    ids.take(MAX_ITEMS)
        .map(|(id, adr)| cursor.closed(CompletionKind::Reference, &id).detailed(cursor.workspace.adr_title(root, adr)))
        .collect()
}

/// In a debt section, the previous checkpoint's open debt; in a next section, the open tasks of `.ai/TO-DO.md`.
pub fn open_items(cursor: &Cursor) -> Vec<Completion> {
    let (workspace, file) = (cursor.workspace, cursor.file);
    let is_new_line = cursor.typed(cursor.line).trim().is_empty();
    if !cursor.in_item && !is_new_line {
        return Vec::new();
    }
    let (entries, source): (Option<Vec<Entry>>, &str) = match cursor.role {
        Some(Role::Debt) => {
            let previous = workspace.history_of(file).and_then(|history| workspace.previous_checkpoint(file, &history));
            (
                previous.and_then(|(_, previous)| Some(previous.as_ref().as_ref()?.open_debt())),
                "open in the previous checkpoint",
            )
        }
        Some(Role::Next) => {
            let tasks = workspace.read_cached(&file.root, &file.root.join(".ai/TO-DO.md"), &formats::free_form());
            (tasks.as_ref().as_ref().map(|tasks| tasks.open_tasks()), "open in .ai/TO-DO.md")
        }
        _ => return Vec::new(),
    };
    let listed: Vec<String> = cursor
        .role
        .iter()
        .flat_map(|role| file.checkpoint.entries(*role))
        .filter(|entry| !entry.span.touches(cursor.offset))
        .map(|entry| debt::bare_text(&entry.text))
        .collect();
    let wanted = entries.into_iter().flatten().filter(|entry| {
        has_words(&entry.text, cursor.typed(cursor.content)) && !listed.contains(&debt::bare_text(&entry.text))
    });
    let item = |entry: Entry| {
        Completion::new(
            CompletionKind::Item,
            cursor.content,
            format!("{}{}", if cursor.in_item { "" } else { "- " }, entry.text),
        )
        .labelled(shorten(&entry.text, 100))
        .detailed(source)
    };
    wanted.take(MAX_ITEMS).map(item).collect()
}
