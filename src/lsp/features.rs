//! The features of `ide`, in the protocol's types and within what the client announced.

use std::path::PathBuf;

use serde_json::json;
use tower_lsp_server::ls_types::*;

use super::capabilities::ClientTraits;
use super::command_names;
use super::convert::{self, Converter};
use super::snapshot::{GitAnswers, Snapshot};
use super::state::State;
use crate::handoff::Project;
use crate::ide::{self, ActionKind, CompletionKind, Effect};
use crate::report::{self, markdown_text};
use crate::rules::{Linter, Trigger};

use crate::syntax::date::age;
use crate::text::{Edit, Span, locked, printable, shorten};
use crate::workspace::File;

/// A request about one version of one document.
pub struct Request<'a> {
    state: &'a State,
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

pub fn workspace_symbols(state: &State, query: &str) -> Vec<SymbolInformation> {
    let snapshots = locked(&state.documents).snapshots();
    let open: Vec<&File> = snapshots.iter().map(|snapshot| &*snapshot.file).collect();
    let evidence = state.evidence();
    let in_folder = |folder: PathBuf| {
        ide::workspace_symbols(
            &Project::at(&state.workspace, &evidence, &folder, (state.clock)()),
            &open,
            query,
            state.traits().unit,
        )
    };
    // One open folder may lie in another.
    let mut seen = std::collections::HashSet::new();
    let found = state.workspace.folders().into_iter().flat_map(in_folder);
    let found = found.filter(|(name, _, place)| seen.insert((name.clone(), place.path.clone(), place.start.line)));
    found
        .filter_map(|(name, container, place)| Some(information(name, Some(container), convert::location(&place)?)))
        .collect()
}

impl<'a> Request<'a> {
    pub fn new(state: &'a State, snapshot: &'a Snapshot) -> Self {
        let traits = state.traits();
        Self { state, snapshot, file: &snapshot.file, traits, converter: Converter::of(snapshot, traits) }
    }

    pub fn completion(&self, position: Position, is_unasked: bool) -> CompletionList {
        let offset = self.converter.offset(position);
        let items = ide::complete(&self.state.workspace, self.file, offset, is_unasked, (self.state.clock)())
            .into_iter()
            .enumerate()
            .map(|(rank, item)| {
                let is_snippet =
                    self.traits.snippets && item.kind == CompletionKind::Section && item.text.contains('\n');
                let text = if is_snippet { snippet(&item.text, item.cursor) } else { item.text };
                let typed = self.file.checkpoint.shown(item.replaces.until(offset));
                let detail = item.detail.as_deref().map(printable);
                CompletionItem {
                    kind: self.completion_kind(item.kind),
                    command: (item.kind == CompletionKind::Folder && self.traits.reopens_completions).then(|| {
                        Command::new("Show the next level".to_owned(), "editor.action.triggerSuggest".to_owned(), None)
                    }),
                    // The items are filtered already; this keeps the client's own filter from dropping any.
                    filter_text: Some(if item.label.starts_with(typed) {
                        item.label.clone()
                    } else {
                        format!("{typed}{}", item.label)
                    }),
                    sort_text: Some(format!("{rank:04}")),
                    label: printable(&item.label),
                    label_details: match &detail {
                        Some(detail) if self.traits.label_details => {
                            Some(CompletionItemLabelDetails { detail: None, description: Some(beside_label(detail)) })
                        }
                        _ => None,
                    },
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

    fn completion_kind(&self, kind: CompletionKind) -> Option<CompletionItemKind> {
        let best_first: &[_] = match kind {
            CompletionKind::File => &[CompletionItemKind::FILE],
            CompletionKind::Folder => &[CompletionItemKind::FOLDER, CompletionItemKind::FILE],
            CompletionKind::Reference => &[CompletionItemKind::REFERENCE],
            CompletionKind::Section => &[CompletionItemKind::MODULE],
            CompletionKind::Field => &[CompletionItemKind::FIELD],
            CompletionKind::Value => &[CompletionItemKind::VALUE],
            CompletionKind::Item => &[CompletionItemKind::TEXT],
        };
        best_first.iter().copied().find(|&kind| self.traits.knows_completion_kind(kind))
    }

    pub fn hover(&self, position: Position) -> Option<Hover> {
        let (offset, drift) = (self.converter.offset(position), &self.snapshot.git.drift);
        let hover = ide::of_ticket(self.file, &self.snapshot.git.facts.tickets, offset)
            .or_else(|| ide::hover(&self.state.workspace, self.file, drift, offset, (self.state.clock)()))?;
        Some(self.shown_hover(hover))
    }

    pub fn is_on_a_hash(&self, position: Position) -> bool {
        ide::hash_at(self.file, self.converter.offset(position)).is_some()
    }

    /// Asks git.
    pub fn commit_hover(&self, position: Position) -> Option<Hover> {
        let (hash, evidence) = (ide::hash_at(self.file, self.converter.offset(position))?, self.state.evidence());
        let project = Project::at(&self.state.workspace, &evidence, &self.file.root, (self.state.clock)());
        Some(self.shown_hover(ide::of_commit(&project, self.file, hash)?))
    }

    fn shown_hover(&self, ide::Hover { span, title, lines }: ide::Hover) -> Hover {
        let (kind, value) = if self.traits.markdown_hover {
            let title = format!("**{}**", markdown_text(title.trim()));
            let lines: Vec<String> = [title].into_iter().chain(lines.iter().map(|line| markdown_text(line))).collect();
            (MarkupKind::Markdown, lines.join("\n\n"))
        } else {
            (
                MarkupKind::PlainText,
                [title].iter().chain(&lines).map(|line| printable(line)).collect::<Vec<_>>().join("\n"),
            )
        };
        Hover {
            contents: HoverContents::Markup(MarkupContent { kind, value }),
            range: Some(self.converter.range(span)),
        }
    }

    pub fn hints(&self, git: &GitAnswers, range: Range) -> Vec<InlayHint> {
        let range = Span::new(self.converter.offset(range.start), self.converter.offset(range.end));
        let hints = ide::hints(&self.state.workspace, self.file, &git.drift, range).into_iter().map(|hint| {
            let lines: Vec<String> = hint.details.iter().map(|line| markdown_text(line)).collect();
            let tooltip = MarkupContent { kind: MarkupKind::Markdown, value: lines.join("  \n") };
            InlayHint {
                position: self.converter.range(Span::at(hint.offset)).start,
                label: InlayHintLabel::String(hint.label),
                tooltip: (!lines.is_empty()).then_some(InlayHintTooltip::MarkupContent(tooltip)),
                padding_left: Some(true),
                padding_right: None,
                kind: None,
                text_edits: None,
                data: None,
            }
        });
        hints.collect()
    }

    pub fn definition(&self, position: Position) -> Option<Location> {
        let link = ide::link_at(&self.state.workspace, self.file, self.converter.offset(position))?;
        let (path, line) = link.destination();
        convert::line_location(path, line.unwrap_or(0))
    }

    pub fn references(&self, position: Position, with_plan: bool) -> Vec<Location> {
        let evidence = self.state.evidence();
        let project = Project::at(&self.state.workspace, &evidence, &self.file.root, (self.state.clock)());
        let snapshots = locked(&self.state.documents).snapshots();
        let open: Vec<&File> = snapshots.iter().map(|snapshot| &*snapshot.file).collect();
        let places =
            ide::plan_references(&project, &open, self.file, self.converter.offset(position), self.traits.unit);
        let mut locations: Vec<Location> = places.iter().filter_map(convert::location).collect();
        if with_plan && !places.is_empty() {
            locations.extend(self.definition(position));
        }
        locations
    }

    pub fn links(&self) -> Vec<DocumentLink> {
        let links = ide::links(&self.state.workspace, self.file).into_iter().filter_map(|link| {
            let (path, line) = link.destination();
            let target = convert::uri(path)?.as_str().to_owned()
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

    pub fn actions(&self, git: &GitAnswers, range: Range, only: Option<&[CodeActionKind]>) -> CodeActionResponse {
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
        let linter = Linter {
            workspace: &self.state.workspace,
            facts: &git.facts,
            trigger: Trigger::Open,
            now: (self.state.clock)(),
        };
        let mut offered = Vec::new();
        for action in ide::actions(linter, self.file, &self.snapshot.findings, selection, wants) {
            let command = |name, arguments| Some(self.command(&action.title, name, arguments));
            let (edit, command) = match &action.effect {
                Effect::Edits(edits) => {
                    let edit = self.converter.workspace_edit(self.snapshot, edits);
                    if self.traits.action_literals {
                        (Some(edit), None)
                    } else if self.traits.applies_edits {
                        (None, command(command_names::FIX, json!({ "edit": edit, "version": self.snapshot.version })))
                    } else {
                        continue;
                    }
                }
                Effect::Operation => {
                    (None, command(command_names::FIX, json!({ "rule": action.finding.map(|finding| finding.rule) })))
                }
                Effect::Resume => (None, command(command_names::RESUME, json!({}))),
                Effect::Save => (None, command(command_names::SAVE, json!({}))),
            };
            if !self.traits.action_literals {
                offered.extend(command.map(CodeActionOrCommand::from));
                continue;
            }
            offered.push(CodeActionOrCommand::from(CodeAction {
                title: action.title,
                kind: Some(kind(action.kind)),
                diagnostics: action.finding.map(|finding| self.converter.diagnostics(&self.snapshot.uri, [finding])),
                is_preferred: (action.is_preferred && self.traits.preferred_actions).then_some(true),
                edit,
                command,
                ..Default::default()
            }));
        }
        offered
    }

    pub fn lenses(&self, git: &GitAnswers) -> Vec<CodeLens> {
        let lens = |title: &str, name| CodeLens {
            range: Range::default(),
            command: Some(self.command(title, name, json!({}))),
            data: None,
        };
        let (resumes, saves) = ide::has_lenses(&self.state.workspace, self.file);
        let mut lenses = Vec::new();
        if resumes {
            let mut title = match git.updated {
                Some(updated) => format!("Updated {}", age(updated, (self.state.clock)())),
                None if self.file.path().exists() => "Age unknown".to_owned(),
                None => "Not saved yet".to_owned(),
            };
            if self.file.repository().is_some() || git.drift.commits.is_some() {
                title += &format!(" · {}", report::drift_label(&git.drift));
            }
            lenses.extend([lens(&title, command_names::RESUME), lens("Resume", command_names::RESUME)]);
        }
        if saves {
            lenses.push(lens("Save", command_names::SAVE));
        }
        lenses
    }
}
