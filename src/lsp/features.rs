//! The features of `ide`, in the protocol's types and within what the client announced.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;
use tower_lsp_server::ls_types::*;

use super::backend::Shared;
use super::capabilities::ClientTraits;
use super::commands;
use super::convert::{self, Converter, markdown_text};
use super::documents::Snapshot;
use crate::handoff::{Project, commits_since};
use crate::ide::{self, ActionKind, CompletionKind, Effect};

use crate::syntax::date::age;
use crate::text::{Edit, Span, count, printable, shorten};
use crate::workspace::{File, locked};

/// Editors ask for lenses after every edit, and git must not run on each.
const COMMIT_COUNT_LIFE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct CommitCounts(Mutex<HashMap<PathBuf, (Instant, Option<usize>)>>);

impl CommitCounts {
    fn since(&self, file: &File) -> Option<usize> {
        let known = locked(&self.0).get(file.path()).copied().filter(|(asked, _)| asked.elapsed() < COMMIT_COUNT_LIFE);
        let (asked, commits) = known.unwrap_or_else(|| (Instant::now(), commits_since(file)));
        locked(&self.0).insert(file.path().to_owned(), (asked, commits));
        commits
    }

    pub fn clear(&self) {
        locked(&self.0).clear();
    }
}

/// A request about one version of one document.
pub struct Request<'a> {
    shared: &'a Shared,
    snapshot: &'a Snapshot,
    file: &'a File,
    traits: ClientTraits,
    converter: Converter<'a>,
}

/// Each placeholder becomes a tab stop, and everything else stays text.
fn snippet(text: &str, cursor: Option<usize>) -> String {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
    if let Some((before, after)) = cursor.and_then(|cursor| text.split_at_checked(cursor)) {
        return format!("{}$0{}", escaped(before), escaped(after));
    }
    let mut parts = text.split("[TODO: ");
    let first = escaped(parts.next().unwrap_or_default());
    parts.zip(1..).fold(first, |snippet, (part, stop)| {
        let (words, rest) = part.split_once(']').unwrap_or((part, ""));
        format!("{snippet}${{{stop}:[TODO: {}]}}{}", escaped(words), escaped(rest))
    })
}

/// There is little room beside a label, and a plan's progress matters more than the end of its title.
fn beside_label(detail: &str) -> String {
    detail.split(" · ").map(|part| shorten(part, 24)).collect::<Vec<_>>().join(" · ")
}

fn information(name: String, container_name: Option<String>, location: Location) -> SymbolInformation {
    #[expect(deprecated, reason = "the struct cannot be built without it")]
    SymbolInformation { name, kind: SymbolKind::STRING, tags: None, deprecated: None, location, container_name }
}

pub fn workspace_symbols(shared: &Shared, query: &str) -> Vec<SymbolInformation> {
    let snapshots = locked(&shared.documents).snapshots();
    let open: Vec<&File> = snapshots.iter().map(|snapshot| &snapshot.file).collect();
    let in_folder = |folder: PathBuf| {
        ide::workspace_symbols(
            &Project::at(&shared.workspace, &folder, (shared.clock)()),
            &open,
            query,
            shared.traits().unit,
        )
    };
    // One open folder may lie in another.
    let mut seen = std::collections::HashSet::new();
    let found = shared.workspace.folders().into_iter().flat_map(in_folder);
    let found = found.filter(|(name, _, place)| seen.insert((name.clone(), place.path.clone(), place.start.line)));
    found
        .filter_map(|(name, container, place)| Some(information(name, Some(container), convert::location(&place)?)))
        .collect()
}

impl<'a> Request<'a> {
    pub fn new(shared: &'a Shared, snapshot: &'a Snapshot) -> Self {
        let traits = shared.traits();
        Self { shared, snapshot, file: &snapshot.file, traits, converter: Converter::of(snapshot, traits.unit) }
    }

    pub fn completion(&self, position: Position) -> CompletionList {
        let offset = self.converter.offset(position);
        let items = ide::complete(&self.shared.workspace, self.file, offset, (self.shared.clock)())
            .into_iter()
            .enumerate()
            .map(|(rank, item)| {
                let is_snippet =
                    self.traits.snippets && item.kind == CompletionKind::Section && item.text.contains('\n');
                let text = if is_snippet { snippet(&item.text, item.cursor) } else { item.text };
                let typed = self.file.checkpoint.raw(item.replaces.until(offset));
                let detail = item.detail.as_deref().map(printable);
                CompletionItem {
                    kind: Some(match item.kind {
                        CompletionKind::File => CompletionItemKind::FILE,
                        CompletionKind::Folder => CompletionItemKind::FOLDER,
                        CompletionKind::Reference => CompletionItemKind::REFERENCE,
                        CompletionKind::Section => CompletionItemKind::MODULE,
                        CompletionKind::Field => CompletionItemKind::FIELD,
                        CompletionKind::Value => CompletionItemKind::VALUE,
                        CompletionKind::Item => CompletionItemKind::TEXT,
                    }),
                    // The items are filtered already; this keeps the client's own filter from dropping any.
                    filter_text: Some(if item.label.starts_with(typed) {
                        item.label.clone()
                    } else {
                        format!("{typed}{}", item.label)
                    }),
                    sort_text: Some(format!("{rank:04}")),
                    label: printable(&item.label),
                    label_details: detail.clone().filter(|_| self.traits.label_details).map(|description| {
                        CompletionItemLabelDetails { detail: None, description: Some(beside_label(&description)) }
                    }),
                    detail,
                    insert_text_format: Some(if is_snippet {
                        InsertTextFormat::SNIPPET
                    } else {
                        InsertTextFormat::PLAIN_TEXT
                    }),
                    text_edit: Some(self.converter.text_edit(&Edit::replace(item.replaces, text)).into()),
                    ..Default::default()
                }
            });
        CompletionList { is_incomplete: true, items: items.collect() }
    }

    pub fn hover(&self, position: Position) -> Option<Hover> {
        let ide::Hover { span, title, lines } =
            ide::hover(&self.shared.workspace, self.file, self.converter.offset(position), (self.shared.clock)())?;
        let (kind, lines, gap): (_, Vec<String>, _) = match self.traits.markdown_hover {
            true => (
                MarkupKind::Markdown,
                [format!("**{}**", markdown_text(title.trim()))]
                    .into_iter()
                    .chain(lines.iter().map(|line| markdown_text(line)))
                    .collect(),
                "\n\n",
            ),
            false => (MarkupKind::PlainText, [title].iter().chain(&lines).map(|line| printable(line)).collect(), "\n"),
        };
        Some(Hover {
            contents: HoverContents::Markup(MarkupContent { kind, value: lines.join(gap) }),
            range: Some(self.converter.range(span)),
        })
    }

    pub fn definition(&self, position: Position) -> Option<Location> {
        let link = ide::link_at(&self.shared.workspace, self.file, self.converter.offset(position))?;
        let (path, line) = link.destination();
        convert::line_location(path, line.unwrap_or(0))
    }

    pub fn references(&self, position: Position, with_plan: bool) -> Vec<Location> {
        let project = Project::at(&self.shared.workspace, &self.file.root, (self.shared.clock)());
        let snapshots = locked(&self.shared.documents).snapshots();
        let open: Vec<&File> = snapshots.iter().map(|snapshot| &snapshot.file).collect();
        let places =
            ide::plan_references(&project, &open, self.file, self.converter.offset(position), self.traits.unit);
        places
            .iter()
            .filter_map(convert::location)
            .chain(self.definition(position).filter(|_| with_plan && !places.is_empty()))
            .collect()
    }

    pub fn links(&self) -> Vec<DocumentLink> {
        let links = ide::links(&self.shared.workspace, self.file).into_iter().filter_map(|link| {
            let (path, line) = link.destination();
            let target = Uri::from_file_path(path)?.as_str().to_owned()
                + &line.map(|line| format!("#L{}", line + 1)).unwrap_or_default();
            Some(DocumentLink {
                range: self.converter.range(link.span),
                target: target.parse().ok(),
                tooltip: None,
                data: None,
            })
        });
        links.collect()
    }

    pub fn symbols(&self) -> DocumentSymbolResponse {
        let outline = ide::outline(&self.file.checkpoint);
        if self.traits.nested_symbols {
            return DocumentSymbolResponse::Nested(outline.into_iter().map(|symbol| self.nested(symbol)).collect());
        }
        let flat = |symbol: &ide::Symbol, container: Option<&String>| {
            information(
                symbol.name.clone(),
                container.cloned(),
                Location::new(self.snapshot.uri.clone(), self.converter.range(symbol.span)),
            )
        };
        DocumentSymbolResponse::Flat(
            outline
                .iter()
                .flat_map(|section| {
                    [flat(section, None)]
                        .into_iter()
                        .chain(section.children.iter().map(|child| flat(child, Some(&section.name))))
                })
                .collect(),
        )
    }

    fn nested(&self, symbol: ide::Symbol) -> DocumentSymbol {
        #[expect(deprecated, reason = "the struct cannot be built without it")]
        DocumentSymbol {
            name: symbol.name,
            detail: symbol.detail,
            kind: SymbolKind::STRING,
            tags: None,
            deprecated: None,
            range: self.converter.range(symbol.span),
            selection_range: self.converter.range(symbol.name_span),
            children: Some(symbol.children.into_iter().map(|child| self.nested(child)).collect()),
        }
    }

    pub fn folds(&self) -> Vec<FoldingRange> {
        let ranges = ide::folds(&self.file.checkpoint)
            .into_iter()
            .map(|span| self.converter.range(span))
            .filter(|range| range.end.line > range.start.line);
        ranges
            .map(|range| FoldingRange { start_line: range.start.line, end_line: range.end.line, ..Default::default() })
            .collect()
    }

    fn command(&self, title: &str, name: &str, mut arguments: serde_json::Value) -> Command {
        arguments.as_object_mut().map(|arguments| arguments.insert("uri".to_owned(), json!(self.snapshot.uri)));
        Command::new(title.to_owned(), name.to_owned(), Some(vec![arguments]))
    }

    pub fn actions(&self, range: Range, only: Option<&[CodeActionKind]>) -> CodeActionResponse {
        let kind = |kind| match kind {
            ActionKind::QuickFix => CodeActionKind::QUICKFIX,
            ActionKind::FixAll => CodeActionKind::SOURCE_FIX_ALL,
            ActionKind::Source => CodeActionKind::SOURCE,
        };
        let is_under = |own: CodeActionKind, asked: &CodeActionKind| {
            own.as_str()
                .strip_prefix(asked.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.') || asked.as_str().is_empty())
        };
        let wants =
            |own| only.is_none_or(|only| only.is_empty() || only.iter().any(|asked| is_under(kind(own), asked)));
        let selection = Span::new(self.converter.offset(range.start), self.converter.offset(range.end));
        let actions = ide::actions(
            &self.shared.workspace,
            self.file,
            &self.snapshot.findings,
            selection,
            wants,
            (self.shared.clock)(),
        )
        .into_iter()
        .map(|action| {
            let command = |name, arguments| (None, Some(self.command(&action.title, name, arguments)));
            let (edit, command) = match &action.effect {
                Effect::Edits(edits) => {
                    (Some(self.converter.workspace_edit(self.snapshot, edits, self.traits.versioned_edits)), None)
                }
                Effect::Operation => {
                    command(commands::FIX, json!({ "rule": action.finding.map(|finding| finding.rule) }))
                }
                Effect::Resume => command(commands::RESUME, json!({})),
                Effect::Save => command(commands::SAVE, json!({})),
            };
            let literal = CodeAction {
                title: action.title,
                kind: Some(kind(action.kind)),
                diagnostics: action.finding.map(|finding| self.converter.diagnostics(&self.snapshot.uri, [finding])),
                is_preferred: action.is_preferred.then_some(true),
                edit,
                command,
                ..Default::default()
            };
            // A client that announces no literals still gets the edits: there is no other way to offer them.
            literal
                .command
                .clone()
                .filter(|_| !self.traits.action_literals)
                .map_or_else(|| literal.into(), CodeActionOrCommand::from)
        });
        actions.collect()
    }

    pub fn lenses(&self) -> Vec<CodeLens> {
        let (resumes, saves) = ide::has_lenses(self.file);
        let title = || {
            let written = self.file.updated().map_or_else(
                || "Not saved yet".to_owned(),
                |updated| format!("Updated {}", age(updated, (self.shared.clock)())),
            );
            written
                + &self
                    .shared
                    .commit_counts
                    .since(self.file)
                    .map(|commits| format!(" · {} since", count(commits, "commit")))
                    .unwrap_or_default()
        };
        let offered = [
            resumes.then(|| (title(), commands::LIST)),
            resumes.then(|| ("Resume".to_owned(), commands::RESUME)),
            saves.then(|| ("Save".to_owned(), commands::SAVE)),
        ];
        offered
            .into_iter()
            .flatten()
            .map(|(title, name)| CodeLens {
                range: Range::default(),
                command: Some(self.command(&title, name, json!({}))),
                data: None,
            })
            .collect()
    }
}
