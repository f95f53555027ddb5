//! One typed model of a checkpoint in any format: fields, sections by role, entries and references.

mod editing;
mod reading;
mod scanning;

use std::sync::{Arc, OnceLock};

pub use editing::migration;
pub use editing::paths::{code_span, link_target, needs_code_span};
pub use reading::conflicts::Conflict;
pub use reading::debt;
pub use reading::dev_server::DevServer;
pub use reading::entries::{Entry, OPEN_COMMENT, is_marked_done};
pub use reading::fields::{FileName, previous_name};
pub use reading::fingerprints::{CLAIM_ROLES, Claim, Origin, Work, is_within_repository};
pub use reading::nothing::says_none;
pub use reading::overview::is_generic_title;
pub use reading::recognition::{Candidate, Schema};
pub use reading::sections::{Section, Style};
pub use reading::stamp::{Stamp, UncommittedCount};
pub use reading::statements::is_bookkeeping_label;
pub use reading::steps::step_title;
pub use scanning::claims::{CodeName, NameKind};
pub use scanning::mentions::{Mentions, PathMention, plan_number};
pub use scanning::path_shape::{has_extension, is_absolute, is_command, may_be_a_name, split_location};
pub use scanning::placeholders;
pub use scanning::silencing;
pub use scanning::suspicious;
pub use scanning::tickets::TicketMention;
pub use scanning::undecided;

use crate::formats::{Format, Role, SectionSpec};
use crate::syntax::secrets::{self, Secret};
use crate::syntax::{Document, Field, Parser, data};
use crate::text::{Span, Wording, line_spans, printable, shorten};

const MAX_QUOTE_CHARS: usize = 80;

pub struct Checkpoint {
    pub text: String,
    pub format: Arc<Format>,
    pub schema: Schema,
    pub document: Document,
    pub sections: Vec<Section>,
    pub fields: Vec<Field>,
    pub log: reading::log::Log,
    private: Vec<Span>,
    secrets: OnceLock<(Vec<Secret>, Option<String>)>,
    stamp: OnceLock<Option<Stamp>>,
    wording: OnceLock<Wording>,
    scans: scanning::scans::Scans,
}

/// A comment that this program writes for itself, and that says nothing to a reader.
pub fn is_own_comment(comment: &str) -> bool {
    let marks = ["saved ", "closed", "wrote the above "];
    let words = comment.strip_prefix("<!-- checkpoint-lsp: ");
    [OPEN_COMMENT, crate::syntax::TEXT_COMMENT].contains(&comment)
        || words.is_some_and(|words| marks.iter().any(|mark| words.starts_with(mark)))
}

impl Checkpoint {
    /// Reads `text` as `format`, whatever it looks like.
    pub fn parse(text: String, format: Arc<Format>, parser: &mut Parser) -> Self {
        let document = if format.is_data {
            data::parse(&text)
        } else {
            Document::parse(&text, &format.tag_names().collect::<Vec<_>>(), parser)
        };
        Self::of_document(text, format, document)
    }

    /// What `parse` gives for `text`, a later version of this file. It takes less time the less has changed.
    pub fn reparse(&self, text: String, format: Arc<Format>, parser: &mut Parser) -> Self {
        let is_plain = |format: &Format| !format.is_data && format.tag_names().next().is_none();
        let document = if is_plain(&self.format) && is_plain(&format) {
            self.document.reparse(&self.text, &text, parser)
        } else {
            None
        };
        let checkpoint = match document {
            Some(document) => Self::of_document(text, format, document),
            None => Self::parse(text, format, parser),
        };
        checkpoint.keep_scans_of(self);
        checkpoint
    }

    fn of_document(text: String, format: Arc<Format>, document: Document) -> Self {
        let log = reading::log::find(&text, &document, &format);
        let sections = reading::sections::find(&text, &document, &format, &log);
        let mut fields = reading::fields::find(&text, &document, &format, &sections);
        fields.retain(|field| !log.is_earlier(field.name.start));
        let mut checkpoint = Self {
            private: reading::private::find(&text, &document, &format, &sections),
            text,
            format,
            schema: Schema::Current,
            document,
            sections,
            fields,
            log,
            secrets: OnceLock::new(),
            stamp: OnceLock::new(),
            wording: OnceLock::new(),
            scans: scanning::scans::Scans::default(),
        };
        checkpoint.schema = checkpoint.detect_schema();
        checkpoint
    }

    pub fn read(text: impl Into<String>, format: &Arc<Format>) -> Self {
        Self::parse(text.into(), Arc::clone(format), &mut Parser::default())
    }

    /// The text as written. Anything that is shown goes through `shown` or `quote` instead.
    pub fn raw(&self, span: Span) -> &str {
        span.of(&self.text)
    }

    fn found_secrets(&self) -> &(Vec<Secret>, Option<String>) {
        self.secrets.get_or_init(|| {
            let found = secrets::find_behind(&self.text, self.secret_clues());
            let masked = (!found.is_empty()).then(|| secrets::mask_found(&self.text, &found).into_owned());
            (found, masked)
        })
    }

    pub fn secrets(&self) -> &[Secret] {
        &self.found_secrets().0
    }

    /// The whole text with its secrets masked. Offsets are the same as in `text`.
    pub fn masked(&self) -> &str {
        self.found_secrets().1.as_deref().unwrap_or(&self.text)
    }

    pub fn shown(&self, span: Span) -> &str {
        span.of(self.masked())
    }

    /// A short, masked excerpt for a message.
    pub fn quote(&self, span: Span) -> String {
        printable(&shorten(self.shown(span), MAX_QUOTE_CHARS))
    }

    pub fn spec(&self, section: &Section) -> Option<&SectionSpec> {
        self.format.sections.get(section.spec?)
    }

    pub fn section_at(&self, offset: usize) -> Option<&Section> {
        let index = self.sections.partition_point(|section| section.head.start <= offset).checked_sub(1)?;
        self.sections.get(index).filter(|section| offset <= section.end)
    }

    pub fn role_at(&self, offset: usize) -> Option<Role> {
        self.section_at(offset)?.role
    }

    pub fn has_section(&self, spec: usize) -> bool {
        self.sections.iter().any(|section| section.spec == Some(spec))
    }

    /// The sections of a role, the most telling first. In a log, the newest entry's steps replace any others.
    pub fn sections_of(&self, role: Role) -> Vec<&Section> {
        let mut sections: Vec<&Section> = self.sections.iter().filter(|section| section.role == Some(role)).collect();
        let is_newest =
            |section: &&Section| self.log.newest.is_some_and(|entry| entry.span.contains(section.head.start));
        if role == Role::Next && sections.iter().any(is_newest) {
            sections.retain(is_newest);
        }
        sections.sort_by_key(|section| {
            (!self.spec(section).is_some_and(|spec| spec.is_prose), section.spec, section.alias)
        });
        sections
    }

    /// In a scratchpad, whose text is never shown.
    pub fn private_spans(&self) -> &[Span] {
        &self.private
    }

    pub fn is_private(&self, offset: usize) -> bool {
        let is_before = |span: &Span| span.end <= offset && span.end < self.text.len();
        self.private.get(self.private.partition_point(is_before)).is_some_and(|span| span.touches(offset))
    }

    /// The text without the quotation of an earlier checkpoint that may end it.
    pub fn own_text(&self) -> Span {
        let quotation = self.sections.last().filter(|section| self.spec(section).is_some_and(|spec| spec.is_quotation));
        Span::new(0, quotation.map_or(self.text.len(), |section| section.head.start))
    }

    fn own_part_of(&self, span: Span) -> Span {
        span.until(span.end.min(self.own_text().end))
    }

    /// Where a finding about something absent goes.
    pub fn first_line(&self) -> Span {
        line_spans(&self.text).map(|line| line.trim(&self.text)).find(|line| !line.is_empty()).unwrap_or_default()
    }

    /// `span` up to the first comment in it.
    fn before_comment(&self, span: Span) -> Span {
        span.until(self.document.first_comment_in(span).unwrap_or(span.end)).trim(&self.text)
    }

    /// Whether a section has more than blanks, rules and comments.
    pub fn has_text(&self, section: &Section) -> bool {
        self.document.lines_in(section.body).iter().any(|line| {
            (line.is_prose() || line.kind == crate::syntax::LineKind::Code)
                && !line.content.from(section.body.start).is_empty()
        })
    }
}
