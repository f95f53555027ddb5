//! The exit codes.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Done = 0,
    /// Errors were found, or a choice is needed.
    Attention = 1,
    Failed = 2,
}

impl Outcome {
    pub fn attention_if(is_needed: bool) -> Self {
        if is_needed { Self::Attention } else { Self::Done }
    }
}
