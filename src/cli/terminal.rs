//! Standard streams and prompts.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};

use crate::handoff::{Dialogue, Project, Resumption};
use crate::report::{self, View};
use crate::syntax::secrets;
use crate::text::printable_lines;
use crate::workspace::{Error, Result};

/// Colours are kept only at a terminal. A reader that has gone away is no error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    // The stream hands on each stretch between two colours by itself, which is slow for a long report.
    let plain = (stdout.current_choice() == anstream::ColorChoice::Never && text.contains('\x1b'))
        .then(|| anstream::adapter::strip_str(text).to_string());
    match stdout.write_all(plain.as_deref().unwrap_or(text).as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to", "stdout".as_ref(), &error))
        }
        _ => Ok(()),
    }
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    print(&report::json::to_text(value))
}

/// Everything that is not a result.
pub fn remark(text: &str) {
    // With stderr closed there is nobody left to tell.
    _ = writeln!(io::stderr(), "{}", printable_lines(&secrets::mask(text)));
}

pub fn complain(error: &Error) {
    remark(&format!("error: {error}"));
}

pub fn remark_backup(backup: Option<&std::path::Path>) {
    if let Some(backup) = backup {
        remark(&format!("The earlier text is kept in {}", backup.display()));
    }
}

/// Asks only where a person can see the question and answer it.
pub struct Terminal<'a> {
    project: &'a Project<'a>,
    view: View,
    is_interactive: bool,
    pub has_presented: Cell<bool>,
}

impl<'a> Terminal<'a> {
    pub fn new(project: &'a Project<'a>, view: View, is_json: bool) -> Self {
        let is_interactive =
            !is_json && io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal();
        Self { project, view, is_interactive, has_presented: Cell::new(false) }
    }
}

impl Dialogue for Terminal<'_> {
    fn can_ask(&self) -> bool {
        self.is_interactive
    }

    /// A typed answer, not a menu: it works in any terminal, and an interrupt leaves the cursor as it was.
    fn choose(&self, question: &str, options: &[String]) -> Option<usize> {
        let listed: String =
            options.iter().zip(1..).map(|(option, number)| format!("\n  {number}) {option}")).collect();
        remark(&format!("\n{question}{listed}"));
        loop {
            _ = write!(io::stderr(), "Answer 1-{} (Enter for none): ", options.len());
            let mut line = String::new();
            io::stdin().read_line(&mut line).ok()?;
            let answer = Some(line.trim().to_lowercase()).filter(|answer| !answer.is_empty())?;
            let by_number = answer
                .parse::<usize>()
                .ok()
                .and_then(|number| number.checked_sub(1))
                .filter(|&index| index < options.len());
            let mut by_word =
                options.iter().enumerate().filter(|(_, option)| option.to_lowercase().starts_with(&answer));
            if let Some(index) =
                by_number.or_else(|| by_word.next().filter(|_| by_word.next().is_none()).map(|(index, _)| index))
            {
                return Some(index);
            }
        }
    }

    fn confirm(&self, question: &str, _: &str) -> bool {
        let mut line = String::new();
        self.can_ask()
            && write!(io::stderr(), "\n{}\nAnswer yes or no [no]: ", printable_lines(question))
                .and_then(|()| io::stdin().read_line(&mut line))
                .is_ok()
            && matches!(line.trim().to_lowercase().as_str(), "y" | "yes")
    }

    fn present(&self, resumption: &Resumption) {
        self.has_presented.set(
            print(&report::resumption_text(
                resumption,
                self.view,
                self.project.now,
                &self.project.workspace.environment,
            ))
            .is_ok(),
        );
    }
}
