//! A merge conflict in nothing but what a save writes by itself.

use crate::checkpoint::{Checkpoint, Conflict, Stamp};
use crate::formats::FieldKind;
use crate::text::{Edit, Span, line_spans};

/// The lines of each side, without those of the common ancestor. `None` if a marker is missing.
fn sides(checkpoint: &Checkpoint, conflict: &Conflict) -> Option<[String; 2]> {
    let text = checkpoint.raw(conflict.span);
    let lines: Vec<&str> = line_spans(text).map(|line| line.of(text)).collect();
    let [_, between @ .., last] = lines.as_slice() else { return None };
    let (ours, theirs) = between.split_at_checked(between.iter().position(|line| line.trim_end() == "=======")?)?;
    let ours: Vec<&str> = ours.iter().copied().take_while(|line| !line.starts_with("|||||||")).collect();
    last.starts_with(">>>>>>>").then(|| [ours.join("\n"), theirs.get(1..).unwrap_or_default().join("\n")])
}

/// Its lines of text, but for the stamp and the fields that each save sets.
fn own_lines(checkpoint: &Checkpoint) -> Vec<&str> {
    use FieldKind::{Branch, Commit, SessionId, Time, Updated};
    let of_format = [Updated, Time, SessionId, Branch, Commit].map(|kind| checkpoint.field_of(kind));
    let of_stamp = Stamp::KEYS.iter().chain(&["branch", "commit"]).map(|key| checkpoint.field_by_key(key));
    // A field that is a sentence is its author's.
    let fields = of_format.into_iter().chain(of_stamp).flatten().filter(|field| field.value.split(' ').count() <= 3);
    let set: Vec<Span> =
        fields.map(|field| field.span).chain(checkpoint.stamp_comment().map(|(span, _)| span)).collect();
    let lines = line_spans(&checkpoint.text).filter(|line| !set.iter().any(|span| span.overlaps(*line)));
    lines.map(|line| checkpoint.raw(line)).filter(|line| !line.trim().is_empty()).collect()
}

impl Checkpoint {
    /// An edit that keeps the later save's side, for each conflict whose sides differ in nothing else.
    pub fn stamp_conflict_edits(&self, conflicts: &[Conflict]) -> Vec<Edit> {
        // Each costs a reading of the whole text, and the stamp's lines make only a few.
        const MAX_CONFLICTS: usize = 20;
        let sides: Option<Vec<[String; 2]>> = conflicts.iter().map(|conflict| sides(self, conflict)).collect();
        let Some(sides) = sides.filter(|sides| (1..=MAX_CONFLICTS).contains(&sides.len())) else { return Vec::new() };
        let keeping = |takes_theirs: bool| -> Vec<Edit> {
            let keep = |(conflict, [ours, theirs]): (&Conflict, &[String; 2])| {
                Edit::replace(conflict.span, if takes_theirs { theirs } else { ours })
            };
            conflicts.iter().zip(&sides).map(keep).collect()
        };
        let saved = |edits: &[Edit]| self.edited(edits).written_stamp().map(|(stamp, _)| stamp.time);
        let (mut later, mut earlier) = (keeping(false), keeping(true));
        if saved(&later) < saved(&earlier) {
            std::mem::swap(&mut later, &mut earlier);
        }
        let kept = self.edited(&later);
        let is_only_stamp = |index: &usize| {
            let mut other = later.clone();
            other.splice(index..=index, earlier.get(*index).cloned());
            kept.written_stamp().is_some() && own_lines(&self.edited(&other)) == own_lines(&kept)
        };
        (0..later.len()).filter(is_only_stamp).filter_map(|index| later.get(index).cloned()).collect()
    }
}
