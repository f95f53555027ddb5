//! A session may have written or shown private notes, and its digest must not.

use crate::checkpoint::says_none;
use crate::handoff::Project;
use crate::workspace::File;

const MARK: &str = "[private notes]";
/// A shorter line may stand in another text by chance.
const MIN_NOTE_BYTES: usize = 8;

/// The lines that the project's checkpoints keep private now.
#[derive(Default)]
pub struct PrivateNotes(Vec<String>);

impl PrivateNotes {
    pub fn of(project: &Project) -> Self {
        let lines_of = |file: &File| {
            let checkpoint = &file.checkpoint;
            let private = checkpoint.document.lines.iter().filter(|line| checkpoint.is_private(line.span.start));
            let texts = private.map(|line| checkpoint.shown(line.content).trim().to_owned());
            Some(texts.filter(|text| text.len() >= MIN_NOTE_BYTES && !says_none(text)).collect::<Vec<_>>())
        };
        Self(project.map_checkpoints(&[], lines_of).concat())
    }

    /// Of a `.checkpoint` that is shown whole, the notes may have changed since, and nothing tells where they end.
    pub fn hidden_in(&self, text: &str) -> String {
        let shown = text.split_once("## Notes").filter(|(before, _)| before.contains("# Session checkpoint"));
        let text = shown.map_or_else(|| text.to_owned(), |(before, _)| format!("{before}{MARK}"));
        self.0.iter().fold(text, |text, note| if text.contains(note) { text.replace(note, MARK) } else { text })
    }
}

/// Where such an argument ends depends on the shell, so all that follows it goes.
pub(super) fn without_given_notes(command: &str) -> String {
    let is_ours = command.contains("checkpoint-lsp") || command.contains(".checkpoint");
    let start = ["--note ", "--note=", "# Notes"].iter().filter_map(|mark| command.find(mark)).min();
    match start.and_then(|start| command.get(..start)).filter(|_| is_ours) {
        Some(before) => format!("{}{MARK}", before.trim_end_matches('#')),
        None => command.to_owned(),
    }
}
