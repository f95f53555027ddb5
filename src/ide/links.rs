//! Where the plans, paths, decision records and `previous` of a checkpoint lead.

use std::path::{Path, PathBuf};

use crate::formats::FieldKind;
use crate::handoff::Project;
use crate::text::{LineIndex, Position, Span, Unit};
use crate::workspace::{Adr, File, Plan, Resolution, Resolver, Workspace};

const MAX_LINKS: usize = 5000;

pub enum Target {
    Plan(Plan),
    Adr(Adr),
    /// With a line counted from one.
    Path(PathBuf, Option<usize>),
}

pub struct Link {
    pub span: Span,
    pub target: Target,
}

impl Link {
    /// The file, and the line counted from zero if one is meant.
    pub fn destination(&self) -> (&Path, Option<usize>) {
        match &self.target {
            Target::Plan(plan) => (&plan.path, None),
            Target::Adr(adr) => (&adr.path, Some(adr.line).filter(|&line| line > 0)),
            Target::Path(path, line) => (path, line.map(|line| line.saturating_sub(1))),
        }
    }
}

fn links_where(workspace: &Workspace, file: &File, is_wanted: impl Fn(Span) -> bool) -> Vec<Link> {
    let (checkpoint, resolver) = (&file.checkpoint, Resolver::new(workspace, file));
    let mentions = checkpoint.mentions();
    let has_line = |span: Span| mentions.paths.iter().any(|mention| mention.span == span && mention.line.is_some());
    let plans = workspace
        .named_plans(file)
        .into_iter()
        .filter(|(span, _)| is_wanted(*span))
        .take(MAX_LINKS)
        .filter(|(span, _)| !has_line(*span));
    let plans = plans.map(|(span, plan)| Link { span, target: Target::Plan(plan) });
    let paths = mentions.paths.iter().filter(|mention| is_wanted(mention.span)).take(MAX_LINKS).filter_map(|mention| {
        match resolver.resolve(mention) {
            Resolution::Found(path) if !mention.path.contains('*') => {
                Some(Link { span: mention.span, target: Target::Path(path, mention.line) })
            }
            _ => None,
        }
    });
    let adrs = mentions.adrs.iter().filter(|id| is_wanted(id.span)).take(MAX_LINKS).filter_map(|id| {
        Some(Link {
            span: id.span,
            target: Target::Adr(workspace.adrs(&file.root).iter().find(|adr| adr.number == id.number)?.clone()),
        })
    });
    let previous = checkpoint
        .field_of(FieldKind::Previous)
        .filter(|field| is_wanted(field.span))
        .zip(checkpoint.previous().map(|name| file.folder().join(name)));
    let previous = previous
        .filter(|(_, path)| path.is_file())
        .map(|(field, path)| Link { span: field.span, target: Target::Path(path, None) });
    let mut links: Vec<Link> = plans.chain(paths).chain(adrs).chain(previous).collect();
    links.sort_by_key(|link| link.span.start);
    links.dedup_by_key(|link| link.span.start);
    links
}

pub fn links(workspace: &Workspace, file: &File) -> Vec<Link> {
    links_where(workspace, file, |_| true)
}

pub fn link_at(workspace: &Workspace, file: &File, offset: usize) -> Option<Link> {
    // On a path's line number, or on the backticks around it, the cursor means the path too.
    let code = file.checkpoint.document.inline_at(offset).map(|inline| inline.span);
    let word = crate::syntax::word_around(&file.checkpoint.text, Span::at(offset));
    let links = links_where(workspace, file, |span| span.touches(offset) || code.unwrap_or(word).overlaps(span));
    links.into_iter().min_by_key(|link| !link.span.touches(offset))
}

/// A stretch of any file, in the client's unit.
pub struct FileRange {
    pub path: PathBuf,
    pub start: Position,
    pub end: Position,
}

impl FileRange {
    pub(super) fn all(file: &File, spans: impl Iterator<Item = Span>, unit: Unit) -> Vec<Self> {
        let lines = LineIndex::new(&file.checkpoint.text);
        spans
            .map(|span| Self {
                path: file.path().to_owned(),
                start: lines.position(span.start, unit),
                end: lines.position(span.end, unit),
            })
            .collect()
    }
}

/// Every mention of the plan at `offset`, in this file and in the project's other checkpoints.
pub fn plan_references(project: &Project, open: &[&File], file: &File, offset: usize, unit: Unit) -> Vec<FileRange> {
    let Some(Target::Plan(plan)) = link_at(project.workspace, file, offset).map(|link| link.target) else {
        return Vec::new();
    };
    let mentions = |file: &File| {
        FileRange::all(
            file,
            project
                .workspace
                .named_plans(file)
                .into_iter()
                .filter(|(_, other)| other.path == plan.path)
                .map(|(span, _)| span),
            unit,
        )
    };
    let others = project.map_checkpoints(open, |other| (other.path() != file.path()).then(|| mentions(other)));
    mentions(file).into_iter().chain(others.into_iter().flatten()).collect()
}
