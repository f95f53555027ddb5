//! The project's architecture decision records.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats;
use crate::text::{LineIndex, printable, shorten};
use crate::workspace::{Workspace, disk};

const FOLDERS: &[&str] = &["docs/adr", "docs/decisions", "adr"];
const PROJECT_FACTS: &str = ".ai/CONTEXT.md";

#[derive(Clone, Debug)]
pub struct Adr {
    pub number: u64,
    pub path: PathBuf,
    /// Counted from zero.
    pub line: usize,
    /// The text of an item; a file's title is read only when it is wanted.
    text: Option<String>,
}

/// The number that `text` begins with, behind an optional `ADR-`.
fn leading_number(text: &str, needs_prefix: bool) -> Option<(u64, &str)> {
    let unprefixed = text
        .split_at_checked(3)
        .filter(|(prefix, _)| prefix.eq_ignore_ascii_case("adr"))
        .map(|(_, rest)| rest.trim_start_matches(['-', '_', ' ']));
    let digits = unprefixed.or((!needs_prefix).then_some(text))?;
    let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((digits.strip_suffix(rest)?.parse().ok()?, rest))
}

impl Workspace {
    pub(in crate::workspace) fn adr_sources(root: &Path) -> impl Iterator<Item = PathBuf> {
        FOLDERS.iter().chain([&PROJECT_FACTS]).map(move |source| root.join(source))
    }

    pub fn adrs(&self, root: &Path) -> Arc<Vec<Adr>> {
        self.adrs.get(root.to_owned(), self.is_frozen, |sources| {
            let mut adrs = Vec::new();
            for source in
                Self::adr_sources(root).filter(|source| sources.note(source) && self.confine(root, source).is_ok())
            {
                let files = disk::list(&source).into_iter().filter(|(name, _)| {
                    !formats::is_skipped_name(name) && crate::syntax::date::parse_timestamp(name).is_err()
                });
                adrs.extend(files.filter_map(|(name, _)| {
                    Some(Adr { number: leading_number(&name, false)?.0, path: source.join(name), line: 0, text: None })
                }));
            }
            let path = root.join(PROJECT_FACTS);
            if let Some(facts) = &*self.read_cached(root, &path, &formats::free_form()) {
                let lines = LineIndex::new(&facts.text);
                for line in facts.document.lines.iter().filter(|line| line.is_prose()) {
                    let Some((number, rest)) =
                        leading_number(facts.shown(line.content).trim_start_matches(['[', '*', '`']), true)
                    else {
                        continue;
                    };
                    let text = rest.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`').to_owned();
                    adrs.push(Adr {
                        number,
                        path: path.clone(),
                        line: lines.line_of(line.span.start),
                        text: Some(text),
                    });
                }
            }
            adrs.sort_by_key(|adr| adr.number);
            adrs.dedup_by_key(|adr| adr.number);
            adrs
        })
    }

    pub fn adr_title(&self, root: &Path, adr: &Adr) -> String {
        let of_file = || {
            let record = self.read_cached(root, &adr.path, &formats::free_form());
            record
                .as_ref()
                .as_ref()
                .and_then(|record| Some(record.shown(record.document.headings.first()?.title).to_owned()))
        };
        printable(&shorten(
            &adr.text.clone().or_else(of_file).unwrap_or_else(|| crate::workspace::file_name(&adr.path).to_owned()),
            200,
        ))
    }
}
