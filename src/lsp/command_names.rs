//! The commands that an editor can execute.

pub const RESUME: &str = "checkpoint.resume";
pub const SAVE: &str = "checkpoint.save";
pub const NEW: &str = "checkpoint.new";
pub const CLOSE: &str = "checkpoint.close";
pub const CONVERT: &str = "checkpoint.convert";
pub const RESTORE: &str = "checkpoint.restore";
pub const MIGRATE: &str = "checkpoint.migrate";
pub const LIST: &str = "checkpoint.list";
pub const SEARCH: &str = "checkpoint.search";
pub const CURRENT: &str = "checkpoint.current";
pub const IDENTIFY: &str = "checkpoint.identify";
pub const FORMATS: &str = "checkpoint.formats";
pub const BASELINE_TEXT: &str = "checkpoint.baselineText";
pub const RECOVER: &str = "checkpoint.recover";
pub const PUSH: &str = "checkpoint.push";
pub const PULL: &str = "checkpoint.pull";
pub const END_STEP: &str = "checkpoint.endStep";
/// Carries out a fix that a code action cannot hold as an edit.
pub const FIX: &str = "checkpoint.fix";
pub const ALL: [&str; 18] = [
    RESUME,
    SAVE,
    MIGRATE,
    LIST,
    SEARCH,
    FIX,
    NEW,
    CLOSE,
    CONVERT,
    RESTORE,
    CURRENT,
    IDENTIFY,
    FORMATS,
    BASELINE_TEXT,
    END_STEP,
    RECOVER,
    PUSH,
    PULL,
];
