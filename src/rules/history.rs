//! The upkeep of an append-only history.

use super::{Context, Fix, FixAction, Report, Rule, Safety, Scope, Trigger};
use crate::formats::Level;
use crate::text::with_line_ending;
use crate::workspace::{History, Latest};

fn chain<'a>(context: &'a Context) -> Option<&'a History> {
    if !context.checkpoint.format.is_chain() || !context.file.location.is_usual_place() {
        return None;
    }
    context.history.as_deref()
}

pub const STALE_LATEST: Rule = Rule {
    id: "stale-latest",
    level: Level::Warning,
    levels: "",
    what: "`LATEST.md` is absent, dangling or not the newest file. Reported on the newest file.",
    why: "Tools that follow it resume from the wrong checkpoint.",
    remedy: "Repoint it (safe fix). If it holds text found nowhere else, save that first; no fix is offered.",
    scope: Scope::Workspace,
    check: stale_latest,
};

fn stale_latest(context: &Context, report: &mut Report) {
    let Some(history) = chain(context) else { return };
    // Nothing can point to a file that is not saved yet.
    if !context.file.path().exists() || !history.is_newest(context.file.location.file_name()) {
        return;
    }
    let latest = context.workspace.latest(history);
    let problem = match &latest {
        Latest::Names(name) if name == context.file.location.file_name() => return,
        Latest::Names(name) => format!("points to the older {name}; point it to this file"),
        Latest::Absent => "is missing; make it a link to this file".to_owned(),
        Latest::Dangling => "is dangling; point it to this file".to_owned(),
        Latest::OwnText => {
            "holds text found in no checkpoint; save that text, then make it a link to this file".to_owned()
        }
    };
    let fix = (latest != Latest::OwnText)
        .then(|| Fix::new("Point LATEST.md to this file", Safety::Safe, FixAction::RepointLatest));
    report.add_for_file(format!("LATEST.md {problem}")).with_fix(fix);
}

pub const EDITED_HISTORY: Rule = Rule {
    id: "edited-history",
    level: Level::Info,
    levels: "",
    what: "In the editor, a timestamped checkpoint that has a successor differs from the file on disk.",
    why: "The history is append-only, and nobody reads an old file for news.",
    remedy: "Undo the change, and save a new checkpoint.",
    scope: Scope::Content,
    check: edited_history,
};

fn edited_history(context: &Context, report: &mut Report) {
    if context.trigger != Trigger::Open || chain(context).is_none() || !context.is_superseded() {
        return;
    }
    // Editors add a last line break, and unify line ends, by themselves.
    let plain = |text: &str| with_line_ending(text.trim_start_matches('\u{feff}').trim_end(), "\n");
    // An editor that guessed another encoding shows other characters for the same bytes.
    let ascii = |text: &str| plain(text).replace(|c: char| !c.is_ascii(), "");
    let differs = |(stored, encoding): (String, crate::text::Encoding)| {
        let text = &context.checkpoint.text;
        if encoding.is_valid() { plain(&stored) != plain(text) } else { ascii(&stored) != ascii(text) }
    };
    if context.workspace.read(&context.file.location).is_ok_and(differs) {
        report.add_for_file("A newer checkpoint exists, and history is append-only; put this change in a new one");
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::Trigger;
    use crate::rules::fixture::*;

    const OLDER: &str = ".ai/checkpoints/2026-03-01_09-00_export.md";
    const LATEST: &str = ".ai/checkpoints/LATEST.md";

    fn project() -> Project {
        Project::new()
            .with(OLDER, &timestamped("None").replace("03-02", "03-01"))
            .with(TIMESTAMPED, &timestamped("None"))
    }

    #[cfg(unix)]
    #[test]
    fn latest_may_be_a_link_a_copy_or_a_name() {
        project().linked(LATEST, "2026-03-02_17-45_export.md").check(TIMESTAMPED, &timestamped("None"));
        project().with(LATEST, &timestamped("None").replace('\n', "\r\n")).check(TIMESTAMPED, &timestamped("None"));
        project().with(LATEST, "2026-03-02_17-45_export.md").check(TIMESTAMPED, &timestamped("None"));
    }

    #[cfg(unix)]
    #[test]
    fn a_stale_one_is_repointed() {
        for project in
            [project(), project().linked(LATEST, "gone.md"), project().linked(LATEST, "2026-03-01_09-00_export.md")]
        {
            project.check(TIMESTAMPED, &timestamped("None").replacen("---", "⟦stale-latest|---⟧", 1));
            assert_eq!(std::fs::read_link(project.path(LATEST)).unwrap().to_str(), Some("2026-03-02_17-45_export.md"));
            assert!(std::fs::read_to_string(project.path(OLDER)).unwrap().contains("03-01"));
        }
    }

    #[test]
    fn its_own_text_is_never_replaced() {
        let findings = project().with(LATEST, "Remember the cache.\n").findings(TIMESTAMPED, &timestamped("None"));
        assert_eq!((findings[0].rule, &findings[0].fix), ("stale-latest", &None));
    }

    #[test]
    fn superseded_files_are_not_compared_with_today() {
        let text = timestamped("None").replace("03-02", "03-01").replace("- Worker", "- `src/a.rs` TBD");
        let rules = |trigger| {
            project().findings_on(trigger, OLDER, &text).iter().map(|finding| finding.rule).collect::<Vec<_>>()
        };
        assert_eq!(rules(Trigger::Walked), [""; 0]);
        assert_eq!(rules(Trigger::Named), ["tbd"]);
        assert_eq!(rules(Trigger::Open), ["edited-history", "tbd"]);
        assert!(project().findings_on(Trigger::Open, OLDER, &timestamped("None").replace("03-02", "03-01")).is_empty());
    }
}
