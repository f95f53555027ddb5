//! What a save asks for, besides its content.

#[derive(Clone, Default)]
pub struct Amendment {
    /// Steps that go before all others.
    pub first: Vec<String>,
    /// Open things to remove, each by a unique part of its text or a step's number.
    pub drop: Vec<String>,
    /// Debt that is repaired, each by a unique part of its text.
    pub resolve: Vec<String>,
    /// The given lists of open things take the place of their sections.
    pub replaces: bool,
}
