//! The texts that are to be written once a rename has happened.

use std::path::PathBuf;

use crate::ide::Move;

const KEPT_RENAMES: usize = 50;

pub struct Rewrite {
    /// Before the move, which may be of this very file.
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

/// What to write when these moves happen. An editor announces no undo beforehand, so each way back is here too.
#[derive(Default)]
pub struct Renames(Vec<(Vec<Move>, Vec<Rewrite>)>);

impl Renames {
    pub fn announce(&mut self, moves: Vec<Move>, rewrites: Vec<Rewrite>) {
        self.0.push((moves, rewrites));
        self.0.drain(..self.0.len().saturating_sub(KEPT_RENAMES));
    }

    pub fn take(&mut self, moves: &[Move]) -> Vec<Rewrite> {
        let is_same = |other: &[Move]| other.len() == moves.len() && moves.iter().all(|moved| other.contains(moved));
        self.0.iter().rposition(|(other, _)| is_same(other)).map(|index| self.0.remove(index).1).unwrap_or_default()
    }
}
