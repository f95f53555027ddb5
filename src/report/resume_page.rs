//! `resume` as a page, for editors. Nothing is cut but a very long list of files.

use super::sessions::unsaved_facts;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::Path;

use super::drift::{drift_label, drift_line, drift_remarks};
use super::page::{Line, Link, Page, Piece, Section, SectionKind, Style, Targets, piece};
use super::passages::{
    arranged, block_text, claim_age, claim_lines, is_told_elsewhere, label, omitted_line, step_text,
};
use super::resumption::{baseline_line, serious_findings};
use crate::app::Resumption;
use crate::formats::Role;
use crate::handoff::{Block, BlockKind, Drift, Omitted, Passage, Project, StepEnding, Summary, can_end_steps};
use crate::ide;
use crate::syntax::date::age;
use crate::syntax::fence;
use crate::text::{count, shorten};
use crate::workspace::{File, absolute, file_name};

const MAX_TARGETS: usize = 500;
const MAX_FILES: usize = 300;

struct Builder<'a> {
    page: Page,
    project: &'a Project<'a>,
    resumption: &'a Resumption,
    file: &'a File,
    targets: Targets,
    has_actions: bool,
}

/// `file` is the one that was resumed. Only an editor that draws the page itself `can_act` on its steps.
pub fn resume_page(project: &Project, resumption: &Resumption, file: &File, can_act: bool) -> Page {
    let has_actions = can_act && can_end_steps(project.workspace, file);
    let mut builder =
        Builder { page: Page::default(), project, resumption, file, targets: targets(project, file), has_actions };
    builder.targets.splice(..0, resumption.summary.plan_address.as_deref().and_then(web_target));
    builder.heading();
    builder.summary(&resumption.summary);
    builder.commits(&resumption.drift);
    builder.files(&resumption.drift);
    builder.problems();
    builder.other_tasks();
    builder.ending();
    builder.page
}

fn targets(project: &Project, file: &File) -> Targets {
    let checkpoint = &file.checkpoint;
    let links = ide::links(project.workspace, file).into_iter().filter(|link| !checkpoint.is_private(link.span.start));
    let mut targets = Targets::new();
    for link in links.take(MAX_TARGETS) {
        let (path, line) = link.destination();
        let (words, path) = (checkpoint.shown(link.span), path.to_owned());
        let line = line.map(|line| line + 1);
        // One file may be named with several lines.
        targets
            .extend(line.map(|line| (format!("{words}:{line}"), Link::File { path: path.clone(), line: Some(line) })));
        let is_adr = matches!(link.target, ide::Target::Adr(_));
        targets.push((words.to_owned(), Link::File { path, line: if is_adr { line } else { None } }));
    }
    targets.retain(|(words, _)| !words.is_empty());
    targets.sort_by_key(|(words, _)| Reverse(words.len()));
    targets
}

/// The whole address is shown, so the link leads nowhere else than it says.
fn web_target(reference: &str) -> Option<(String, Link)> {
    let is_address = |word: &&str| {
        word.starts_with("https://") && word.chars().all(|c| c.is_ascii_alphanumeric() || "-._~:/?#=&%".contains(c))
    };
    let url = reference.split_whitespace().map(|word| word.trim_end_matches('.')).find(is_address)?;
    Some((url.to_owned(), Link::Web { url: url.to_owned() }))
}

/// By git's own test. An editor shows such a file, and no diff of it.
fn is_binary(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && fs::File::open(path).and_then(|file| file.take(8000).read_to_end(&mut start)).is_ok()
        && start.contains(&0)
}

fn has_short_goal(summary: &Summary) -> bool {
    summary.goal.is_some() && summary.goal == summary.goal_text
}

fn kind_of(block: &Block) -> SectionKind {
    match block.kind {
        BlockKind::Step(_) => SectionKind::Steps,
        BlockKind::Item => SectionKind::Bullets,
        BlockKind::Code => SectionKind::Verbatim,
        _ => SectionKind::Paragraphs,
    }
}

fn plain(text: impl AsRef<str>) -> Line {
    vec![piece(Style::Plain, text)]
}

impl Builder<'_> {
    fn lines<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) -> Vec<Line> {
        texts.into_iter().map(|text| self.page.block_of(text, &self.targets)).collect()
    }

    fn list(&mut self, title: &str, kind: SectionKind, texts: &[String]) {
        let lines = self.lines(texts.iter().map(String::as_str));
        self.page.add(title, kind, lines);
    }

    fn file_link(&mut self, path: &Path, line: Option<usize>, words: &str) -> Piece {
        self.page.linked(piece(Style::Plain, words), Link::File { path: path.to_owned(), line })
    }

    fn heading(&mut self) {
        let Resumption { summary, drift, updated, .. } = self.resumption;
        let goal = summary.goal_text.as_deref().unwrap_or_default();
        let is_short = has_short_goal(summary);
        let project = file_name(&self.project.root);
        self.page.title =
            if is_short { self.page.line_of(goal, &Targets::new()) } else { plain(format!("Resume {project}")) };
        let own = self.file_link(self.file.path(), None, &self.project.workspace.environment.display(self.file.path()));
        let written =
            updated.map_or_else(|| "age unknown".to_owned(), |time| format!("written {}", age(time, self.project.now)));
        self.page.facts.extend(is_short.then(|| plain(project)));
        self.page.facts.extend([vec![own], plain(written), plain(drift_label(drift))]);
        self.page.facts.extend(summary.status.as_ref().map(|status| plain(shorten(status, 40))));

        let mut alerts: Vec<Line> = Vec::from_iter(self.ended().map(plain));
        alerts.extend(self.resumption.warnings.iter().map(plain));
        for session in &self.resumption.unsaved_sessions {
            let link = Link::Session { path: self.file.path().to_owned(), id: session.id.clone() };
            let facts = piece(Style::Plain, unsaved_facts(session, self.project.now) + " ");
            alerts.push(vec![facts, self.page.linked(piece(Style::Action, "recover"), link)]);
        }
        if let lost @ 1.. = drift.lost.len().saturating_sub(drift.stashed.len()) {
            let stash = if drift.has_stash { " A stash may hold it." } else { "" };
            alerts.push(plain(format!("Uncommitted work in {} has been lost since.{stash}", count(lost, "file"))));
        }
        if !drift.stashed.is_empty() {
            let files = count(drift.stashed.len(), "file");
            alerts.push(plain(format!(
                "Uncommitted work in {files} has left the worktree, but the newest stash has it."
            )));
        }
        if summary.withheld > 0 {
            alerts.push(plain(format!(
                "{} withheld as suspicious; see the problems below.",
                count(summary.withheld, "step")
            )));
        }
        self.page.add("", SectionKind::Alerts, alerts);
    }

    fn ended(&self) -> Option<&'static str> {
        if self.file.checkpoint.closing_comment().is_some() {
            Some("This checkpoint is closed.")
        } else if self.project.entry_of(self.file).superseded {
            Some("This checkpoint is superseded: its task has gone on in a later one.")
        } else {
            None
        }
    }

    fn step(&mut self, index: usize, text: &str) -> Line {
        let mut line = self.page.block_of(text, &self.targets);
        let step = self.resumption.summary.step_names.get(index).filter(|_| self.has_actions);
        let mut actions = Line::new();
        for (step, (word, ending)) in
            step.iter().cycle().zip([("done", StepEnding::Done), ("drop", StepEnding::Dropped)])
        {
            let link =
                Link::Step { path: self.file.path().to_owned(), number: index + 1, step: (*step).clone(), ending };
            actions.extend([piece(Style::Plain, " "), self.page.linked(piece(Style::Action, word), link)]);
        }
        let first_line = line.iter().position(|piece| piece.style == Style::Break).unwrap_or(line.len());
        line.splice(first_line..first_line, actions);
        line
    }

    fn other_tasks(&mut self) {
        let mut lines = Vec::new();
        for other in self.resumption.candidates.iter().take(MAX_FILES) {
            let (path, name) =
                (self.project.workspace.environment.display(&other.path), other.goal.as_ref().unwrap_or(&other.topic));
            let details =
                [Some(path), other.branch.clone(), other.updated.map(|updated| age(updated, self.project.now))];
            let link = self.page.linked(piece(Style::Plain, name), Link::Task { path: other.path.clone() });
            lines.push(vec![
                link,
                piece(Style::Faint, format!(" {}", details.into_iter().flatten().collect::<Vec<_>>().join(" · "))),
            ]);
        }
        self.page.add("Other open tasks", SectionKind::Bullets, lines);
    }

    /// Others own its format, so only its steps are picked out.
    fn as_written(&mut self, summary: &Summary) {
        let steps = summary.next.iter().enumerate().map(|(index, text)| self.step(index, text)).collect();
        self.page.add("Next steps", SectionKind::Steps, steps);
        let claims = claim_lines(summary, &self.resumption.outdated, self.project.now);
        self.list("Outdated", SectionKind::Bullets, &claims);
        if self.resumption.text.is_none() {
            let lines = summary.shown.body().lines().map(|line| self.page.verbatim_line(line, &self.targets)).collect();
            self.page.add("As written", SectionKind::Verbatim, lines);
        }
    }

    fn passage(&mut self, passage: &Passage, summary: &Summary) {
        let mut title = match passage.role {
            Some(Role::Goal) if has_short_goal(summary) && passage.content().count() == 1 && !passage.has_qualifier => {
                return;
            }
            Some(Role::Next) if !passage.has_qualifier => "Next steps".to_owned(),
            _ => label(passage),
        };
        if let Some(claim) = self.resumption.outdated.iter().find(|claim| Some(claim.role) == passage.role) {
            title += &format!(" ({})", claim_age(claim, self.project.now));
        }
        let blocks: Vec<&Block> =
            passage.content().filter(|block| !is_told_elsewhere(block, passage, summary)).collect();
        for run in blocks.chunk_by(|one, next| kind_of(one) == kind_of(next)) {
            let Some(first) = run.first() else { continue };
            let lines = run.iter().flat_map(|block| self.block(block, summary)).collect();
            let start = if let BlockKind::Step(index) = first.kind { index + 1 } else { 1 };
            self.page.sections.push(Section { title: std::mem::take(&mut title), kind: kind_of(first), lines, start });
        }
    }

    fn block(&mut self, block: &Block, summary: &Summary) -> Vec<Line> {
        let text = block_text(block);
        let text = match block.kind {
            BlockKind::Code => {
                let code = text.lines().filter(|line| fence(line).is_none());
                return code.map(|line| plain(format!("{}{line}", block.mark))).collect();
            }
            BlockKind::Step(index) => return vec![self.step(index, &step_text(block, index, summary))],
            BlockKind::Item if !text.starts_with('|') => {
                format!("{}{}", block.mark, text.trim_start().split_once(' ').map_or("", |(_, words)| words))
            }
            _ => format!("{}{text}", block.mark),
        };
        vec![self.page.block_of(&text, &self.targets)]
    }

    fn summary(&mut self, summary: &Summary) {
        if summary.shown.is_as_written {
            self.as_written(summary);
        } else {
            arranged(summary).into_iter().for_each(|passage| self.passage(passage, summary));
        }
        self.list("Done, as the plan has ticked them", SectionKind::Bullets, &summary.done_in_plan);
        self.list("Done, as the tracker has it", SectionKind::Bullets, &summary.done_in_tracker);
        self.plans(summary);
        let (named, unnamed) = summary.ticket_lines();
        self.list("Tickets", SectionKind::Bullets, &named);
        self.list("Open sub-issues that no step names", SectionKind::Bullets, &unnamed);
        self.list("Dev servers, by port", SectionKind::Bullets, &summary.servers);
        let link =
            |omitted: &Omitted| vec![self.file_link(self.file.path(), Some(omitted.start), &omitted_line(omitted))];
        let omitted = summary.shown.omitted.iter().take(MAX_FILES).map(link).collect();
        self.page.add("Left out", SectionKind::Bullets, omitted);
    }

    fn plans(&mut self, summary: &Summary) {
        let mut lines = Vec::new();
        for plan in &summary.plans {
            let name = match &plan.path {
                Some(path) => self.file_link(path, None, &plan.id),
                None => piece(Style::Plain, &plan.id),
            };
            let details = plan.details.as_deref().unwrap_or("no such plan here");
            lines.push(vec![name, piece(Style::Faint, format!(" {details}"))]);
        }
        self.page.add("Plans that it names", SectionKind::Bullets, lines);
    }

    fn commits(&mut self, drift: &Drift) {
        let mut remarks: Vec<String> = drift.unknown.iter().map(|why| format!("unknown, since {why}")).collect();
        remarks.extend(drift_remarks(drift));
        if remarks.is_empty() && drift.log.is_empty() {
            remarks.push(drift_line(drift));
        }
        self.page.add(
            "Changed since",
            SectionKind::Paragraphs,
            super::standing_line(drift)
                .into_iter()
                .chain(remarks.iter().map(|remark| sentence(remark)))
                .map(plain)
                .collect(),
        );
        let mut rows: Vec<Line> = (drift.log.iter())
            .map(|logged| {
                vec![piece(Style::Code, logged.short_hash()), piece(Style::Plain, format!(" {}", logged.subject))]
            })
            .collect();
        if let more @ 1.. = drift.commits.unwrap_or(0).saturating_sub(rows.len()) {
            rows.push(vec![piece(Style::Faint, "…"), piece(Style::Faint, format!(" and {more} more"))]);
        }
        let title = if drift.commits.is_some() { "Commits since" } else { "Commits that seem to be later" };
        self.page.add(title, SectionKind::Rows, rows);
    }

    fn files(&mut self, drift: &Drift) {
        let lost = |name| if drift.stashed.contains(name) { "work stashed" } else { "work lost" };
        let mut changes: Vec<(&str, &String, &String)> =
            drift.lost.iter().map(|name| (lost(name), name, name)).collect();
        // The row of its rename has the diff of a file that has moved too.
        let has_stayed = |name: &&String| drift.renamed.iter().all(|rename| rename.to != **name);
        changes.extend(drift.changed.iter().filter(has_stayed).map(|name| ("changed", name, name)));
        changes.extend(drift.renamed.iter().map(|rename| ("renamed", &rename.from, &rename.to)));
        let absent = |name| if drift.commits.is_none() || drift.unproven.contains(name) { "missing" } else { "gone" };
        changes.extend(drift.missing.iter().map(|name| (absent(name), name, name)));
        changes.extend(drift.uncommitted.iter().map(|name| ("uncommitted", name, name)));
        let mut seen = HashSet::new();
        changes.retain(|(_, old, new)| {
            seen.insert(*old) && (old == new || seen.insert(*new) || drift.changed.contains(new))
        });

        let mut rows: Vec<Line> =
            changes.iter().take(MAX_FILES).map(|(what, old, new)| self.file_row(what, old, new)).collect();
        if let more @ 1.. = changes.len().saturating_sub(MAX_FILES) {
            rows.push(vec![piece(Style::Faint, "…"), piece(Style::Faint, format!(" and {more} more"))]);
        }
        self.page.add("Files since", SectionKind::Rows, rows);
    }

    fn file_row(&mut self, what: &str, old: &String, new: &String) -> Line {
        let drift = &self.resumption.drift;
        let [old_path, path] = [old, new].map(|name| absolute(&self.file.root, name.as_ref()));
        let commit = self.resumption.baseline.as_ref().and_then(|baseline| baseline.commit.clone());
        let is_lost = drift.lost.contains(old);
        let link = match commit {
            // No commit holds the work that was lost, so a diff would show nothing of it.
            Some(commit) if !is_lost && path.starts_with(&self.file.root) && !path.is_dir() && !is_binary(&path) => {
                Some(Link::Diff { path, old: old_path, commit })
            }
            _ => path.is_file().then_some(Link::File { path, line: None }),
        };
        let mut row = vec![piece(if is_lost { Style::Alert } else { Style::Faint }, what), piece(Style::Plain, " ")];
        if old != new {
            row.push(piece(Style::Plain, format!("{old} → ")));
        }
        row.push(match link {
            Some(link) => self.page.linked(piece(Style::Plain, new), link),
            None => piece(Style::Plain, new),
        });
        if what == "changed" && drift.uncommitted.contains(new) {
            row.push(piece(Style::Faint, " (not committed)"));
        }
        row
    }

    fn problems(&mut self) {
        let mut rows = Vec::new();
        for finding in serious_findings(self.resumption).into_iter().take(MAX_FILES) {
            let line = finding.start.line;
            let mut row = vec![self.file_link(self.file.path(), Some(line), &format!("line {line}"))];
            row.extend(self.page.line_of(&format!("{}: {}", finding.level.name(), finding.message), &Targets::new()));
            row.insert(1, piece(Style::Plain, " "));
            rows.push(row);
        }
        self.page.add("Problems in this checkpoint", SectionKind::Rows, rows);
    }

    fn ending(&mut self) {
        let Resumption { text, message, reason, recorded, servers, .. } = self.resumption;
        self.page.add(
            "The whole checkpoint",
            SectionKind::Verbatim,
            text.iter().flat_map(|text| text.lines()).map(plain).collect(),
        );
        self.page.add(
            "Your message",
            SectionKind::Paragraphs,
            message.iter().flat_map(|text| text.lines()).map(plain).collect(),
        );

        let mut notes: Vec<Line> = servers.lines.iter().map(plain).collect();
        let environment = &self.project.workspace.environment;
        if let Some(path) = recorded {
            notes.push(vec![
                piece(Style::Plain, "Recorded in "),
                self.file_link(path, None, &environment.display(path)),
            ]);
        }
        notes.extend(baseline_line(self.resumption).map(|line| plain(sentence(&line))));
        notes.extend(reason.iter().map(|reason| plain(sentence(&format!("Why this one: {reason}")))));
        self.page.add("", SectionKind::Footnotes, notes);
    }
}

fn sentence(words: &str) -> String {
    let mut characters = words.chars();
    format!(
        "{}{}.",
        characters.next().map(|first| first.to_uppercase().to_string()).unwrap_or_default(),
        characters.as_str()
    )
}
