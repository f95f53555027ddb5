//! Each agent as data: where it keeps its settings, what it calls each moment, and how it wants its answer.

use std::path::{Path, PathBuf};

use crate::workspace::{Environment, Error, Result, main_worktree};

/// What a hook is called for, in no agent's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    AfterTool,
    Start,
    BeforeCompaction,
    Stop,
    End,
}

/// A file of settings: from the project's root, and the user's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub project: &'static str,
    pub user: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HookStyle {
    /// JSON, with groups of commands under a matcher.
    Grouped { timeout: u32, timeout_at_end: u32 },
    /// JSON, with one entry a command.
    Flat,
    /// A JavaScript file, which sends us Claude Code's events.
    Script,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ServerStyle {
    /// JSON, with `command` and `args` under `mcpServers`.
    Json,
    /// JSON, with one list for both under `mcp`.
    OpenCode,
    Toml,
}

pub struct Agent {
    /// Also that of its program.
    pub name: &'static str,
    pub title: &'static str,
    pub events: &'static [(Moment, &'static str)],
    /// The tools that may write a checkpoint, and our own.
    pub matcher: &'static str,
    /// It takes `additionalContext` only at the top, where others fail on it.
    pub has_flat_answers: bool,
    /// No event follows a compaction, so the summary goes with the next tool's result.
    pub gets_summary_late: bool,
    /// `CLAUDE_PROJECT_DIR` names its project.
    pub names_project: bool,
    pub hooks: (Place, HookStyle),
    /// In a linked worktree, it takes the hooks of the main checkout.
    pub reads_main_checkout: bool,
    /// A command of the user's own, which our skill would hide.
    pub own_command: Option<Place>,
    /// Another file of the project from which it takes hooks.
    pub personal_hooks: Option<&'static str>,
    pub server: (Place, ServerStyle),
    pub skill: Place,
    /// What its user must agree to before a project's hooks and server run.
    pub approval: Option<&'static str>,
}

const EVENTS: &[(Moment, &str)] = &[
    (Moment::AfterTool, "PostToolUse"),
    (Moment::Start, "SessionStart"),
    (Moment::BeforeCompaction, "PreCompact"),
    (Moment::Stop, "Stop"),
    (Moment::End, "SessionEnd"),
];
const SHARED_SKILL: Place =
    Place { project: ".agents/skills/checkpoint/SKILL.md", user: "~/.agents/skills/checkpoint/SKILL.md" };
const GEMINI_SETTINGS: Place = Place { project: ".gemini/settings.json", user: "~/.gemini/settings.json" };

pub const CLAUDE: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    // A shell command may write a checkpoint and then fail.
    events: &[
        (Moment::AfterTool, "PostToolUse"),
        (Moment::AfterTool, "PostToolUseFailure"),
        (Moment::Start, "SessionStart"),
        (Moment::BeforeCompaction, "PreCompact"),
        (Moment::Stop, "Stop"),
        (Moment::End, "SessionEnd"),
    ],
    reads_main_checkout: false,
    own_command: Some(Place { project: ".claude/commands/checkpoint.md", user: "~/.claude/commands/checkpoint.md" }),
    matcher: "Write|Edit|MultiEdit|Bash|PowerShell|mcp__.*checkpoint.*",
    has_flat_answers: false,
    gets_summary_late: false,
    names_project: true,
    hooks: (
        Place { project: ".claude/settings.json", user: "~/.claude/settings.json" },
        HookStyle::Grouped { timeout: 10, timeout_at_end: 10 },
    ),
    personal_hooks: Some(".claude/settings.local.json"),
    server: (Place { project: ".mcp.json", user: "~/.claude.json" }, ServerStyle::Json),
    skill: Place { project: ".claude/skills/checkpoint/SKILL.md", user: "~/.claude/skills/checkpoint/SKILL.md" },
    approval: Some("start `claude` here, trust the folder, and allow the MCP server `checkpoint`"),
};

const CODEX: Agent = Agent {
    name: "codex",
    title: "Codex",
    events: EVENTS,
    reads_main_checkout: true,
    own_command: None,
    names_project: false,
    hooks: (
        Place { project: ".codex/hooks.json", user: "~/.codex/hooks.json" },
        HookStyle::Grouped { timeout: 10, timeout_at_end: 3 },
    ),
    personal_hooks: None,
    server: (Place { project: ".codex/config.toml", user: "~/.codex/config.toml" }, ServerStyle::Toml),
    skill: SHARED_SKILL,
    approval: Some(
        "start `codex` here, trust the folder, and review the hooks with /hooks; until then it skips them silently",
    ),
    ..CLAUDE
};

const GEMINI: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    own_command: Some(Place {
        project: ".gemini/commands/checkpoint.toml",
        user: "~/.gemini/commands/checkpoint.toml",
    }),
    events: &[
        (Moment::AfterTool, "AfterTool"),
        (Moment::Start, "SessionStart"),
        (Moment::BeforeCompaction, "PreCompress"),
        (Moment::Stop, "AfterAgent"),
        (Moment::End, "SessionEnd"),
    ],
    matcher: "write_file|replace|run_shell_command|.*checkpoint.*",
    // In milliseconds.
    hooks: (GEMINI_SETTINGS, HookStyle::Grouped { timeout: 10_000, timeout_at_end: 10_000 }),
    personal_hooks: None,
    server: (GEMINI_SETTINGS, ServerStyle::Json),
    skill: SHARED_SKILL,
    approval: Some("start `gemini` here, and trust the folder"),
    ..CLAUDE
};

pub const COPILOT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    events: EVENTS,
    own_command: None,
    has_flat_answers: true,
    gets_summary_late: true,
    hooks: (
        Place { project: ".github/hooks/checkpoint-lsp.json", user: "~/.copilot/hooks/checkpoint-lsp.json" },
        HookStyle::Flat,
    ),
    personal_hooks: None,
    server: (Place { project: ".mcp.json", user: "~/.copilot/mcp-config.json" }, ServerStyle::Json),
    skill: SHARED_SKILL,
    approval: Some("start `copilot` here, and trust the folder for good; until then it skips the hooks silently"),
    ..CLAUDE
};

const OPENCODE: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    events: EVENTS,
    own_command: None,
    names_project: false,
    hooks: (
        Place { project: ".opencode/plugins/checkpoint-lsp.js", user: "~/.config/opencode/plugins/checkpoint-lsp.js" },
        HookStyle::Script,
    ),
    personal_hooks: None,
    server: (Place { project: "opencode.json", user: "~/.config/opencode/opencode.json" }, ServerStyle::OpenCode),
    skill: SHARED_SKILL,
    approval: None,
    ..CLAUDE
};

pub const AGENTS: &[Agent] = &[CLAUDE, CODEX, GEMINI, COPILOT, OPENCODE];

/// A variable, what it moves, and where that then lies below the variable's folder.
const MOVED_BY_VARIABLES: &[(&str, &str, &str)] = &[
    ("CLAUDE_CONFIG_DIR", "~/.claude", ""),
    ("CLAUDE_CONFIG_DIR", "~/.claude.json", ".claude.json"),
    ("CODEX_HOME", "~/.codex", ""),
    ("COPILOT_HOME", "~/.copilot", ""),
    ("XDG_CONFIG_HOME", "~/.config", ""),
];

impl Agent {
    pub fn named(name: &str) -> Result<&'static Self> {
        AGENTS.iter().find(|agent| agent.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = AGENTS.iter().map(|agent| agent.name).collect();
            Error::Refused(format!("there is no agent `{name}`; the agents are {}", names.join(", ")))
        })
    }

    /// Where its project's settings of this kind lie, for the worktree at `root`.
    pub fn root_of(&self, place: &Place, root: &Path) -> PathBuf {
        if self.reads_main_checkout && *place == self.hooks.0 { main_worktree(root) } else { root.to_owned() }
    }

    /// The user's own settings of this kind. Gemini's variable moves its whole home, and so the skills that it shares.
    pub fn of_user(&self, place: &Place, environment: &Environment) -> Option<PathBuf> {
        match (environment.variable)("GEMINI_CLI_HOME").filter(|_| self.name == GEMINI.name) {
            Some(home) => Some(environment.resolve(&Path::new(&home).join(place.user.strip_prefix("~/")?))),
            None => place.of_user(environment),
        }
    }

    pub fn moment(&self, event: &str) -> Option<Moment> {
        self.events.iter().find(|(_, name)| *name == event).map(|(moment, _)| *moment)
    }
}

impl Place {
    /// `None` without a home folder.
    fn of_user(&self, environment: &Environment) -> Option<PathBuf> {
        let moved = MOVED_BY_VARIABLES.iter().find_map(|(variable, usual, below)| {
            let rest = Path::new(self.user).strip_prefix(usual).ok()?;
            let folder = PathBuf::from((environment.variable)(variable)?);
            Some(environment.resolve(&folder.join(below).join(rest)))
        });
        moved.or_else(|| Some(environment.home.as_ref()?.join(self.user.strip_prefix("~/")?)))
    }
}
