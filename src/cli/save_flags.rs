//! The flags of `save`, in the groups that its help shows.

use std::path::PathBuf;

use clap::Args;

use crate::handoff::Ports;

const NOW: &str = "How things stand (replaces what was there)";
const OPEN: &str = "Open things (are added, and may be repeated; None empties the list)";
const ENDING: &str = "Ending things, and the record";
const FORMAT: &str = "Formats";
const TRACKER: &str = "Issue tracker";

#[derive(Args)]
#[command(after_help = "Example: checkpoint-lsp save --done 1 --test \"83 passed\" --next \"Ship it\"")]
pub struct Save {
    /// Names the task [default: from the goal, else the branch]
    pub topic: Option<String>,
    #[command(flatten)]
    pub content: Content,
    /// This is the current task, in its own format, even if the goal is reworded
    #[arg(long, conflicts_with = "draft")]
    pub add: bool,
    /// The lists of open things that you give replace their sections
    #[arg(long)]
    pub replace: bool,
    /// Save with no content, and placeholders where text is needed
    #[arg(long)]
    pub draft: bool,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// session, briefing, timestamped, context, handoff, gsd, humanlayer, softaworks or your own [default: that of the newest checkpoint if it is one of the first four, else session]
    #[arg(help_heading = FORMAT, long, value_name = "ID")]
    pub format: Option<String>,
    /// Who wrote a timestamped checkpoint [default: unknown]
    #[arg(help_heading = FORMAT, long, value_name = "NAME")]
    pub agent: Option<String>,
    /// A timestamped checkpoint's status [default: IN_PROGRESS]
    #[arg(help_heading = FORMAT, long)]
    pub status: Option<String>,
    /// How long the session of a timestamped checkpoint took
    #[arg(help_heading = FORMAT, long, value_name = "TEXT")]
    pub duration: Option<String>,
    /// The project that a briefing is filed under [default: the repository's folder name]
    #[arg(help_heading = FORMAT, long, value_name = "NAME")]
    pub project: Option<String>,
    /// Replace a .checkpoint that is in no known schema
    #[arg(help_heading = FORMAT, long)]
    pub force: bool,
    /// Stop the dev servers that the briefing records: once confirmed, or those on PORTS
    #[arg(help_heading = FORMAT, long, value_name = "PORTS", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    pub stop_servers: Option<Ports>,
    /// Show a comment on the progress, and post it on the plan's issue once you agree
    #[arg(help_heading = TRACKER, long)]
    pub tracker: bool,
    /// Post that comment without asking
    #[arg(help_heading = TRACKER, long)]
    pub yes: bool,
}

#[derive(Args)]
pub struct Content {
    /// Take the content from Markdown; - for stdin
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// What the work is meant to achieve
    #[arg(help_heading = NOW, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub goal: Option<String>,
    /// Where the work stands
    #[arg(help_heading = NOW, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub state: Vec<String>,
    /// What was tested, and the result
    #[arg(help_heading = NOW, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub test: Vec<String>,
    /// A next step
    #[arg(help_heading = OPEN, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub next: Vec<String>,
    /// A step that goes before all others
    #[arg(help_heading = OPEN, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub first: Vec<String>,
    /// What cannot proceed, and why
    #[arg(help_heading = OPEN, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub blocked: Vec<String>,
    /// A decision, with its reason
    #[arg(help_heading = OPEN, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub decision: Vec<String>,
    /// Something that must not be done, or was tried and did not work
    #[arg(help_heading = OPEN, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub constraint: Vec<String>,
    /// A shortcut that still needs repair
    #[arg(help_heading = OPEN, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub debt: Vec<String>,
    /// A file that matters, optionally followed by why
    #[arg(help_heading = OPEN, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub file: Vec<String>,
    /// A plan's id, path or URL
    #[arg(help_heading = OPEN, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub plan: Vec<String>,
    /// Something that was finished; closes the step with this number or text
    #[arg(help_heading = ENDING, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub done: Vec<String>,
    /// Remove one open thing, by a unique part of its text or a step's number
    #[arg(help_heading = ENDING, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub drop: Vec<String>,
    /// Mark a debt item resolved, by a unique part of its text
    #[arg(help_heading = ENDING, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub resolve: Vec<String>,
    /// A note; in .checkpoint it is private, and `resume` leaves it out
    #[arg(help_heading = ENDING, long, value_name = "TEXT", allow_hyphen_values = true)]
    pub note: Vec<String>,
}
