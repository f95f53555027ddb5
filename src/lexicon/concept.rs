//! What the words in the language files can mean. A file's keys are these names in kebab case.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concept {
    // Headings and labels, as `name_key`s with the most telling first. A `*` stands for any words.
    NextHeading,
    /// Next steps that are begun; less telling than any other name for them.
    UnderwayHeading,
    GoalHeading,
    StateHeading,
    DoneHeading,
    BlockedHeading,
    DecisionsHeading,
    DebtHeading,
    FilesHeading,
    PlansHeading,
    TestsHeading,
    NotesHeading,
    QuestionsHeading,
    /// Will do for next steps where a file has none.
    NextHint,
    /// Will do for the state where a file has none.
    StateHint,
    /// The "Next task" of "Next task: Add retries".
    SingleStepHeading,
    /// The "Step" of "Step 1 — Add retries".
    StepNumbering,
    /// Bracketed lines that group debt items.
    DebtGroup,
    UpdatedLabel,
    BranchLabel,
    AuthorLabel,
    StatusLabel,
    /// Says when and where, and nothing about the work.
    BookkeepingLabel,
    /// Introduces the shape of something, not a value.
    PatternLabel,
    /// Says what kind of file this is, and nothing about the work.
    GenericTitleWord,
    /// Begins a sentence about the checkpoint itself.
    SelfReference,

    // Saying that there is nothing.
    /// The whole of an empty section or field.
    NoneWord,
    /// The whole of an entry that says nothing.
    NilWord,
    /// Begins an entry that says nothing, whatever follows.
    NoneOpening,
    NoneException,
    /// Begins a paragraph or a short item that says nothing.
    NothingOpening,
    /// The "No" of "No open blockers".
    NoOpening,
    /// The "blockers" of "No open blockers".
    NoObject,

    // Done and undecided.
    /// As the first or last word of an item, in this letter case.
    DoneMark,
    /// Anywhere in an item, in this letter case.
    DoneTag,
    NotDoneMark,
    FinishedStatus,
    NegatedStatusPrefix,
    Negation,
    UndecidedMark,
    UndecidedPhrase,
    /// What people put in square brackets as a tag, or quote from programs.
    BracketedTag,

    // Words around a path which say that the file is yet to come, or gone.
    AbsenceWord,
    /// Matched anywhere in words that have a space on each side.
    AbsenceFragment,
    /// Counts only right beside the path.
    NewWord,
    NewFilesHeading,
    /// Counts only just before the path.
    MakingVerb,
    /// The "handles" of "handles missing tokens", which is about what is in the file.
    ContentVerb,
    /// The "missing" of "handles missing tokens".
    ContentObject,
    /// The "split" of "split the parser".
    ContentAction,
    DefiniteArticle,

    /// Says that something has been or will be taken away.
    RemovalWord,

    LineWord,
    /// The "of" of "line 12 of a.rs".
    LineLink,

    // What a summary must not leave out.
    /// Anywhere in a heading, or as a whole label.
    ConstraintHeading,
    ProhibitionOpening,
    /// The "forget" of "Do not forget".
    NoProhibition,
    /// Anywhere in a statement, in this letter case.
    StressedProhibition,
    /// Likewise.
    Alarm,

    // Folders.
    ArchiveFolder,
    /// Holds notes about the folder around it.
    StoreFolder,

    // Words around a hash.
    CommitWord,
    /// May stand between "commit" and its hash.
    CommitLink,
    /// Just before a hash, implies a commit.
    CommitPhrase,
    ListLink,
    OtherRepository,
    /// As the value of a branch field.
    NoBranch,

    // Comparing two texts by their meaning.
    Filler,
    /// Says only that something is to be done, so that any of them may stand for another.
    PlainVerbStem,
    /// A form, a space, and its base form.
    IrregularForm,

    // Dates.
    OrdinalSuffix,
    DayMonthLink,
    TimeLink,
    /// Before a date, says that the file was written then.
    WrittenWord,
    /// May stand around such a word.
    DateFiller,
    /// Before a date in a title, makes it some other date than the file's.
    OtherDateWord,
    Today,
    Now,

    // Secrets. Only ASCII letters match in either case.
    PasswordLabel,
    KeyLabel,
    /// The "for" of "Password for the database:".
    LabelPreposition,
    /// The "is" of "The password is".
    LabelVerb,
    DefaultPassword,
    TestPasswordPart,
    /// Shows that a value is not the real one.
    StandInPart,
    /// The "cache" of "cache key".
    HarmlessKeyKind,
    HarmlessTokenKind,
    SigningKeyKind,
    StorageKeyKind,
    /// The "mon" of "monkey".
    WordBeforeKey,

    // Warning against a command.
    Prohibition,
    RunningVerb,
}
