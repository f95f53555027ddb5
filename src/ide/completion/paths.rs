//! File paths: folder by folder, and by fuzzy match over the workspace.

use std::cmp::Reverse;
use std::path::Path;

use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher};

use super::{Completion, CompletionKind, Cursor, starts_with};
use crate::checkpoint::{code_span, is_absolute, link_target, needs_code_span};
use crate::formats::Role;
use crate::workspace::{Index, absolute, from_folder, path_in_text, relative};

const MAX_FUZZY_ITEMS: usize = 50;
/// Scoring is the slow part, so only this many of the likeliest matches are scored.
const MAX_SCORED: usize = 500;

pub fn paths(cursor: &Cursor) -> Vec<Completion> {
    let (file, written) = (cursor.file, cursor.typed(cursor.word));
    let is_link = cursor.opener == Some('(');
    let is_briefing = file.format().needs_absolute_paths;
    let is_expected = cursor.opener.is_some()
        || (cursor.leads()
            && (cursor.role == Some(Role::Files)
                || cursor.role == Some(Role::Plans) && is_briefing && !written.is_empty()));
    // A list that opened by itself at the end of a sentence would take the Enter that is meant for a new line.
    if !(is_expected || (written.contains('/') && !cursor.is_unasked))
        || written.contains("://")
        || written.starts_with(['#', '<'])
        || written.len() > 300
    {
        return Vec::new();
    }
    let typed = if is_link {
        percent_encoding::percent_decode_str(written).decode_utf8_lossy().into_owned()
    } else {
        written.replace('\\', "/")
    };
    // A link must work from the file's own folder.
    let base = if is_link && !is_briefing { file.folder() } else { &file.root };
    let spell = |path: &Path, as_typed: Option<String>| {
        let text = match as_typed {
            Some(typed) if !is_briefing || is_absolute(&typed) => typed,
            _ if is_briefing || is_absolute(&typed) => path_in_text(path),
            _ => from_folder(base, path),
        };
        if is_link { link_target(&text) } else { text }
    };
    let whole_file = |text: &str| {
        let is_bare = cursor.opener.is_none() && !is_briefing && needs_code_span(text);
        cursor.closed(CompletionKind::File, &if is_bare { code_span(text) } else { text.to_owned() })
    };

    let (folder, begun) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let listed = absolute(base, &cursor.workspace.environment.expand_home(Path::new(folder)));
    let mut entries = cursor.workspace.unignored_entries(&listed);
    entries.retain(|(name, _)| starts_with(name, begun) && (begun.starts_with('.') || !name.starts_with('.')));
    entries.sort_by_cached_key(|(name, is_folder)| (!is_folder, name.to_lowercase()));
    let mut items: Vec<Completion> = Vec::new();
    for (name, is_folder) in entries.into_iter().take(super::MAX_ITEMS - MAX_FUZZY_ITEMS) {
        let text = spell(&listed.join(&name), Some(format!("{folder}{name}")));
        items.push(match is_folder {
            true => {
                Completion::new(CompletionKind::Folder, cursor.word, text + "/").labelled(format!("{folder}{name}/"))
            }
            false => whole_file(&text).labelled(format!("{folder}{name}")),
        });
    }

    let query = if is_absolute(&typed) {
        relative(&file.root, Path::new(&typed)).unwrap_or_default()
    } else {
        typed.trim_start_matches("./").trim_start_matches("../").to_owned()
    };
    // Asking also starts the index, so that it is ready by the time something is typed.
    let index = if is_expected { cursor.workspace.index(&file.root) } else { None };
    if let Some(index) = index
        && !query.is_empty()
        && (!begun.is_empty() || items.is_empty())
    {
        let found = fuzzy(&index, &query)
            .into_iter()
            .map(|path| (path, file.root.join(path)))
            .filter(|(_, full)| full.exists());
        items.extend(found.map(|(path, full)| whole_file(&spell(&full, None)).labelled(path)));
    }
    items
}

/// The length of the shortest end of `path` that has the query's characters in order.
fn tail_with(path: &str, query: &str) -> Option<usize> {
    let before = |end: usize, wanted: u8| {
        memchr::memrchr2(wanted.to_ascii_lowercase(), wanted.to_ascii_uppercase(), path.as_bytes().get(..end)?)
    };
    query.bytes().rev().filter(u8::is_ascii).try_fold(path.len(), before).map(|start| path.len() - start)
}

fn fuzzy<'a>(index: &'a Index, query: &str) -> Vec<&'a str> {
    let mut candidates: Vec<(usize, &str)> = index
        .with_letters_of(query)
        .filter_map(|path| Some((tail_with(path, query)? * 4 + path.len(), path)))
        .collect();
    if candidates.len() > MAX_SCORED {
        candidates.select_nth_unstable_by_key(MAX_SCORED, |(cost, _)| *cost);
        candidates.truncate(MAX_SCORED);
    }
    let atom = Atom::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
    let mut scored =
        atom.match_list(candidates.into_iter().map(|(_, path)| path), &mut Matcher::new(Config::DEFAULT.match_paths()));
    scored.sort_by_key(|&(path, score)| (Reverse(score), path.len(), path));
    scored.into_iter().take(MAX_FUZZY_ITEMS).map(|(path, _)| path).collect()
}
