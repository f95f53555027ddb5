//! How a front end puts questions to its user.

pub trait Dialogue {
    fn can_ask(&self) -> bool;

    /// `None` if the user backs out.
    fn choose(&self, question: &str, options: &[String]) -> Option<usize>;

    /// How the user would set an option of a request here, such as "pass --stop-servers=5173".
    fn how_to_set(&self, option: &str, value: &str) -> String;

    /// Anything but an explicit yes is a no.
    fn confirm(&self, question: &str, yes: &str) -> bool {
        self.can_ask() && self.choose(question, &["No".to_owned(), yes.to_owned()]) == Some(1)
    }
}
