//! Standard streams and prompts.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use crate::handoff::Dialogue;
use crate::report::{self, Remedies};
use crate::syntax::secrets;
use crate::text::printable_lines;
use crate::workspace::{Error, Result};

pub const REMEDIES: Remedies = report::COMMAND_LINE;

/// A reader that has gone away is no error.
fn write_all(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::io("write to", "stdout".as_ref(), &error))
        }
        _ => Ok(()),
    }
}

/// Text for people. Colours are kept only at a terminal.
pub fn print(text: &str) -> Result<()> {
    let stdout = anstream::stdout().lock();
    if stdout.current_choice() == anstream::ColorChoice::Never && text.contains('\x1b') {
        // The stream would hand on each stretch between two colours by itself, which is slow for a long report.
        return write_all(stdout, report::defused(&anstream::adapter::strip_str(text).to_string()).as_bytes());
    }
    write_all(stdout, report::defused(text).as_bytes())
}

/// Output for programs, exactly as it is.
pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    write_all(io::stdout().lock(), bytes)
}

pub fn print_json(value: &serde_json::Value) -> Result<()> {
    print_bytes(report::json::to_text(value).as_bytes())
}

/// Everything that is not a result.
pub fn inform(text: &str) {
    // With stderr closed there is nobody left to tell.
    _ = writeln!(io::stderr(), "{}", report::defused(&printable_lines(&secrets::mask(text))));
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| inform(&format!("warning: {warning}")));
}

pub fn complain(error: &Error) {
    inform(&format!("error: {}", REMEDIES.explain(error)));
}

pub fn inform_of_backup(backup: Option<&Path>) {
    if let Some(backup) = backup {
        inform(&format!("The earlier text is kept in {}", backup.display()));
    }
}

/// Asks only where a person can see the question and answer it.
pub struct Terminal {
    is_interactive: bool,
}

impl Terminal {
    pub fn new(is_json: bool) -> Self {
        Self {
            is_interactive: !is_json
                && io::stdin().is_terminal()
                && io::stdout().is_terminal()
                && io::stderr().is_terminal(),
        }
    }
}

/// In lower case; empty if there is none.
fn read_answer(prompt: &str) -> String {
    let mut line = String::new();
    _ = write!(io::stderr(), "{prompt}").and_then(|()| io::stdin().read_line(&mut line));
    line.trim().to_lowercase()
}

impl Dialogue for Terminal {
    fn can_ask(&self) -> bool {
        self.is_interactive
    }

    /// A typed answer, not a menu: it works in any terminal, and an interrupt leaves the cursor as it was.
    fn choose(&self, question: &str, options: &[String]) -> Option<usize> {
        let listed: String =
            options.iter().zip(1..).map(|(option, number)| format!("\n  {number}) {option}")).collect();
        inform(&format!("\n{question}{listed}"));
        loop {
            let answer = read_answer(&format!("Answer 1-{} (Enter for none): ", options.len()));
            if answer.is_empty() {
                return None;
            }
            if let Ok(number) = answer.parse::<usize>()
                && (1..=options.len()).contains(&number)
            {
                return Some(number - 1);
            }
            // What other tools take as an answer to the question whether to resume.
            let answer = match answer.as_str() {
                "y" | "yes" if options.iter().any(|option| option == "Resume") => "resume".to_owned(),
                "n" | "new" | "discard" if options.iter().any(|option| option == "Start new") => "start new".to_owned(),
                _ => answer,
            };
            let mut by_word =
                options.iter().enumerate().filter(|(_, option)| option.to_lowercase().starts_with(&answer));
            if let (Some((index, _)), None) = (by_word.next(), by_word.next()) {
                return Some(index);
            }
        }
    }

    fn how_to_set(&self, option: &str, value: &str) -> String {
        format!("pass --{option}={value}")
    }

    fn confirm(&self, question: &str, _: &str) -> bool {
        let prompt = format!("\n{}\nAnswer yes or no [no]: ", printable_lines(question));
        self.can_ask() && matches!(read_answer(&prompt).as_str(), "y" | "yes")
    }
}
