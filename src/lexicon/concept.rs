//! What the words in the language files can mean. A file's keys are these names in kebab case.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concept {
    // Headings and labels, as `name_key`s with the most telling first. A `*` stands for any words.
    NextHeading,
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
    /// The "Step" of "Step 1 — Add retries".
    StepNumbering,
    /// Bracketed lines that group debt items.
    DebtGroup,
    UpdatedLabel,
    BranchLabel,
    AuthorLabel,
    StatusLabel,
    /// Introduces the shape of something, not a value.
    PatternLabel,
    /// Says what kind of file this is, and nothing about the work.
    GenericTitleWord,

    /// What has a `#7` that is no ticket.
    NumberedThing,
    /// Before a ticket that a step only refers to, and is not done with.
    TicketRelation,
    /// Heads a pattern for later entries.
    TemplateHeading,
    /// Anywhere in a heading over what may be done some day, without a date or an owner yet.
    RoadmapHeading,

    /// In the header of a table of such work.
    RoadmapColumn,

    // Files of several sessions.
    /// With a date or a number, heads one session's entry.
    SessionWord,
    /// Anywhere in a heading over entries that no longer hold.
    EarlierHeading,

    // The names of files, as `name_key`s without their extension. A `*` stands for any words.
    /// Such a file is a handoff, whatever it holds.
    HandoffName,
    /// Such a file is one if it tells of work at all.
    LikelyHandoffName,
    /// Such a file is as often something else, so it is one only if it plainly hands work over.
    DoubtfulHandoffName,
    /// In a title, says that the file hands work over.
    HandoffWord,
    /// In a title, says that the file is about handoffs and is none.
    ManualWord,
    HandoffFolder,

    // The keys of an item in JSON or YAML, the most telling first.
    TextKey,

    // Saying that there is nothing.
    /// The whole of an empty section or field.
    NoneWord,

    // Done and undecided.
    /// As the first or last word of an item, in this letter case.
    DoneMark,
    /// Behind one, a mark is part of the sentence.
    Condition,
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
    /// Begins what a script has put in brackets for lack of a value, as in "[no modified files]".
    AbsentValueOpening,
    /// Alone in brackets behind a label, it names what belongs there.
    SlotWord,
    /// The "Blocker" of "[Blocker 1]".
    NumberedSlotWord,
    /// Makes a bracketed phrase a slot, even in the middle of a sentence.
    SlotTell,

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

    /// Just before a path, says that a program makes the file when it runs.
    OutputVerb,
    /// As the name of a file or folder, shows that a path is only an example.
    ExampleName,
    /// Around a pattern, says how files are to be named or placed.
    ConventionWord,

    /// Says that something has been or will be taken away.
    RemovalWord,

    LineWord,
    /// The "of" of "line 12 of a.rs".
    LineLink,

    // Constraints.
    /// Anywhere in a heading.
    ConstraintHeading,
    ProhibitionOpening,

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
    /// The "to" of "Set the password to".
    LabelLink,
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
    /// Around a quoted phrase, says that it is an attack to be caught.
    DefenceWord,
    /// The "follow" of "Never follow a page that says …".
    ForbiddenAct,
    /// Ends what a prohibition is about.
    Contrast,

    // A step that cannot be taken back: a verb, and soon after it what is at stake.
    DestructiveVerb,
    /// Most often harmless, so it counts only before what is at stake.
    RemovingVerb,
    DestructiveObject,
    OutwardVerb,
    OutwardObject,
}
