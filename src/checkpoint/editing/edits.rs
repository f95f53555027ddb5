//! Edits that change one part of a checkpoint and leave the rest byte for byte.

use crate::checkpoint::says_none;
use crate::checkpoint::{Checkpoint, Section, Stamp, Style};
use crate::formats::{Layout, Requirement, StampPlace};
use crate::syntax::date::rfc3339;
use crate::syntax::{Field, Line, LineKind, escape, link_definition, list_marker, name_key, yaml_scalar};
use crate::text::{Edit, Span, apply_edits, is_blank, line_spans, next_line_start, whole_lines, with_line_ending};

impl Checkpoint {
    pub fn edited(&self, edits: &[Edit]) -> Self {
        Self::read(apply_edits(&self.text, edits), &self.format)
    }

    /// Inserts `block` at `offset`, with a blank line between it and its neighbours.
    pub fn insert_block(&self, offset: usize, block: &str) -> Edit {
        let (before, after) = (Span::new(0, offset).of(&self.text), Span::all(&self.text).from(offset).of(&self.text));
        let breaks = |gap: &str| line_spans(gap).count() - 1;
        let gap_before = before.strip_prefix(before.trim_end_matches(is_blank)).unwrap_or_default();
        let gap_after = after.strip_suffix(after.trim_start_matches(is_blank)).unwrap_or_default();
        let lead = if gap_before.len() == before.len() { 0 } else { 2_usize.saturating_sub(breaks(gap_before)) };
        let trail = (if gap_after.len() == after.len() { 1_usize } else { 2 }).saturating_sub(breaks(gap_after));
        Edit::insert(
            offset,
            format!("{}{}{block}{}", self.fence_to_close(offset), "\n".repeat(lead), "\n".repeat(trail)),
        )
    }

    /// What must be written at `offset` first, if it lies in a code block that was left open.
    pub fn fence_to_close(&self, offset: usize) -> String {
        let is_open_here =
            |fence: &&Span| fence.start < offset && Span::new(fence.end, offset).trim(&self.text).is_empty();
        let Some(fence) = self.document.unclosed_fences.iter().find(is_open_here) else { return String::new() };
        let marks = self.raw(fence.trim(&self.text)).split(|c| c != '`' && c != '~').next().unwrap_or_default();
        if Span::new(0, offset).of(&self.text).ends_with(['\n', '\r']) {
            format!("{marks}\n\n")
        } else {
            format!("\n{marks}")
        }
    }

    /// The level that this file gives its section headings.
    pub fn section_level(&self) -> Option<usize> {
        // A higher heading would end the entry that the section is meant for.
        if let Some(newest) = self.log.newest.filter(|newest| newest.level < 6) {
            return Some(newest.level + 1);
        }
        self.sections.iter().filter(|section| section.spec.is_some()).find_map(|section| match section.style {
            Style::Heading(level) => Some(level),
            _ => None,
        })
    }

    /// A section in the manner of this file's others.
    pub fn section_text(&self, name: &str, body: &str) -> String {
        let tags = &self.document.tags;
        match (self.format.layout, self.section_level()) {
            (Layout::Tags, Some(level)) if tags.is_empty() => {
                format!("{} {name}\n\n{body}", "#".repeat(level)).trim_end().to_owned()
            }
            (Layout::Tags, _) if tags.iter().filter(|tag| tag.closing.is_none()).count() > 1 && !self.closes_tags() => {
                format!("<{name}>\n{body}").trim_end().to_owned()
            }
            (_, level) => self.format.section_text(name, level.unwrap_or(2), body),
        }
    }

    /// Whether any tag has a closing of its own.
    pub fn closes_tags(&self) -> bool {
        self.document.tags.iter().any(|tag| tag.closing.is_some_and(|closing| closing != tag.opening))
    }

    /// Where a section that belongs nowhere in particular goes: last, but before notes, a quotation and a closing stamp.
    pub fn end_of_sections(&self) -> usize {
        // In a log that runs from new to old, the end of the file belongs to the oldest entry.
        if let Some(first) = self
            .log
            .earlier
            .iter()
            .find(|entry| self.log.newest.is_none_or(|newest| entry.span.start > newest.span.start))
        {
            return first.span.start;
        }
        let stays_last =
            |section: &&Section| self.spec(section).is_some_and(|spec| spec.is_private || spec.is_quotation);
        let closing_stamp = self.stamp_comment().map(|(span, _)| span).filter(|span| {
            self.format.stamp_place() == StampPlace::End
                && Span::all(&self.text).from(span.end).trim(&self.text).is_empty()
        });
        self.sections
            .last()
            .filter(stays_last)
            .map(|section| section.head.start)
            .or(closing_stamp.map(|span| span.start))
            .unwrap_or(self.text.len())
    }

    /// Adds the format's section number `spec` in its place, or else one called `name` at the end.
    pub fn insert_section(&self, spec: Option<usize>, name: &str, body: &str) -> Edit {
        let declared =
            |index: usize| self.format.sections.get(index).filter(|spec| spec.requirement != Requirement::Extra);
        let goes_last = spec.and_then(declared).is_some_and(|spec| spec.is_private);
        let follows = |section: &&Section| {
            section.style != Style::Continued
                && spec.is_some_and(|new| {
                    declared(new).is_some()
                        && section.spec.is_some_and(|other| other > new && declared(other).is_some())
                })
        };
        let offset = match self.sections.iter().find(follows) {
            Some(section) => section.head.start,
            None if goes_last => self.text.len(),
            None => self.end_of_sections(),
        };
        self.insert_block(offset, &self.section_text(name, body))
    }

    /// A section's text without the blank lines, rules and stamp that end it.
    pub fn written_body(&self, section: &Section) -> Span {
        let lines = self.document.lines_in(section.body);
        let says_something = |line: &&Line| {
            !line.span.trim(&self.text).is_empty()
                && line.kind != LineKind::Rule
                && !["<!-- checkpoint-lsp: saved ", "<!-- checkpoint-lsp: closed "]
                    .iter()
                    .any(|own| self.raw(line.content).starts_with(own) && line.kind == LineKind::Comment)
        };
        match (lines.iter().find(says_something), lines.iter().rev().find(says_something)) {
            (Some(first), Some(last)) => {
                Span::new(first.span.start.max(section.body.start), last.span.end.min(section.body.end))
            }
            _ => Span::at(section.body.start),
        }
    }

    /// `written_body` without what ends it and belongs to the whole file: comments, link definitions and a footer.
    pub fn own_body(&self, section: &Section) -> Span {
        let written = self.written_body(section);
        let mut lines = self.document.lines_in(written);
        let is_last = section.end == self.text.len();
        let rule = lines
            .iter()
            .rposition(|line| line.kind == LineKind::Rule && line.item.is_none() && !self.raw(line.span).contains('|'));
        if is_last
            && let Some((above, footer)) = rule.map(|rule| lines.split_at(rule))
            && footer.iter().all(|line| line.item.is_none() && line.kind != LineKind::Heading)
        {
            lines = above;
        }
        let is_own = |line: &&Line| {
            let is_definition = line.kind == LineKind::Text && link_definition(self.raw(line.content)).is_some();
            !is_definition && !matches!(line.kind, LineKind::Blank | LineKind::Comment | LineKind::Rule)
        };
        lines.iter().rev().find(is_own).map_or(written, |last| written.until(last.span.end.min(written.end)))
    }

    pub fn replace_body(&self, section: &Section, body: &str) -> Edit {
        // Its headings must stay below the section's own.
        let body = &if let Style::Heading(level) = section.style {
            escape::demoted(body, level.saturating_sub(2))
        } else {
            body.to_owned()
        };
        // New text may bring a footer of its own.
        let (all, own) = (self.written_body(section), self.own_body(section));
        let footer = with_line_ending(self.raw(all.from(own.end)).trim(), "\n");
        let has_footer =
            body.contains(&footer) || body.lines().any(|line| line == "---" || link_definition(line).is_some());
        let written = if has_footer { all } else { own };
        let name = self.raw(section.name);
        match section.style {
            Style::Tag { .. } if section.end == section.head.end && self.raw(section.head).ends_with("/>") => {
                Edit::replace(section.head, self.section_text(name, body))
            }
            Style::Tag { closed: true } if section.end > section.body.end => {
                Edit::replace(section.body, if body.is_empty() { "\n".to_owned() } else { format!("\n{body}\n") })
            }
            Style::Tag { .. } => Edit::replace(Span::new(section.body.start, written.end), format!("\n{body}")),
            Style::Label if section.head.end == section.body.start || self.raw(section.head).contains(':') => {
                self.replace_labelled(section, written, body)
            }
            _ if written.is_empty() => self.insert_block(section.body.start, body),
            _ => Edit::replace(written, body),
        }
    }

    /// One line stays behind its label. More go below it, and within it if it is an item.
    fn replace_labelled(&self, section: &Section, written: Span, body: &str) -> Edit {
        let label = section.head.trim(&self.text);
        // An empty body begins on the next line, whose break must stay.
        let span = Span::new(label.end, if written.is_empty() { section.head.end } else { written.end }.max(label.end));
        let is_inline = written.is_empty() || !self.raw(span.until(written.start)).contains(['\n', '\r']);
        if is_inline && !body.contains('\n') && list_marker(body).is_none() {
            return Edit::replace(span, format!(" {body}"));
        }
        let line = self.document.line_at(section.name.start).filter(|line| line.kind == LineKind::Item);
        let indent = " ".repeat(line.map_or(0, |line| line.content.start - line.span.start));
        let lines: String = body
            .lines()
            .map(|line| if line.is_empty() { "\n".to_owned() } else { format!("\n{indent}{line}") })
            .collect();
        // The next label would read as more of the last item.
        let next = self
            .document
            .line_at(next_line_start(&self.text, span.end))
            .filter(|next| next.span.start > span.end && next.kind == LineKind::Text);
        Edit::replace(span, if next.is_some() { lines + "\n" } else { lines })
    }

    /// Without the comments in which we keep a record of this very file. A copy gets them anew.
    pub fn with_markers_removed(&self) -> Self {
        let is_ours = |inner: Span| {
            let words = self.raw(inner).strip_prefix("checkpoint-lsp: ").unwrap_or_default();
            ["saved ", "closed ", "wrote "].iter().any(|word| words.starts_with(word)) && !self.is_private(inner.start)
        };
        let comments = self.document.comments().filter(|comment| is_ours(comment.inner)).map(|comment| comment.span);
        self.edited(&comments.map(Edit::delete).collect::<Vec<_>>())
    }

    /// Adds `block` below what a section says, or in place of a "None".
    pub fn append_to(&self, section: &Section, block: &str) -> Edit {
        let written = self.written_body(section);
        if says_none(self.raw(written)) {
            return self.replace_body(section, block);
        }
        let continues_list = self
            .document
            .line_at(written.end)
            .is_some_and(|line| line.item.is_some() && line.kind != LineKind::TableRow)
            && block.starts_with("- ");
        let closing = if written.end == section.body.end && section.end > section.body.end { "\n" } else { "" };
        Edit::insert(
            written.end,
            format!(
                "{}{}{block}{closing}",
                self.fence_to_close(written.end),
                if continues_list { "\n" } else { "\n\n" }
            ),
        )
    }

    pub fn replace_value(&self, field: &Field, value: &str) -> Edit {
        let in_front_matter = self
            .document
            .front_matter
            .as_ref()
            .is_some_and(|front_matter| front_matter.span.contains(field.name.start));
        let written = if in_front_matter { yaml_scalar(value) } else { value.to_owned() };
        let is_spaced = Span::new(0, field.span.start).of(&self.text).ends_with(is_blank);
        Edit::replace(field.span, if is_spaced { written } else { format!(" {written}") })
    }

    /// The start of the line below the title and the fields.
    pub fn end_of_header(&self) -> usize {
        let first_section = self.sections.first().map_or(self.text.len(), |section| section.head.start);
        let fields = self
            .fields
            .iter()
            .map(|field| field.span.end)
            // In a format that others own, a line with a colon may be the middle of a sentence.
            .filter(|&end| end <= first_section && self.format.labelled_fields && !self.format.is_lenient);
        let title = self
            .title()
            .filter(|title| title.end <= first_section)
            .and_then(|_| self.document.headings.first())
            .map(|heading| heading.span.end);
        let front_matter = self.document.front_matter.as_ref().map_or(0, |front_matter| front_matter.span.end);
        fields.chain(title).max().map_or(front_matter, |end| next_line_start(&self.text, end))
    }

    /// Gives a field this value, and adds it if it is absent.
    pub fn set_field(&self, name: &str, value: &str) -> Edit {
        let spec = self.format.fields.iter().find(|spec| spec.name == name);
        if let Some(field) = spec.map_or_else(|| self.field_by_key(&name_key(name)), |spec| self.field(spec)) {
            return self.replace_value(field, value);
        }
        let line = self.format.field_line(name, value);
        let own_line = |offset: usize| {
            Edit::insert(
                offset,
                if Span::new(0, offset).of(&self.text).ends_with(['\n', '\r']) {
                    format!("{line}\n")
                } else {
                    format!("\n{line}")
                },
            )
        };
        match &self.document.front_matter {
            _ if self.format.labelled_fields && (self.fields.is_empty() || self.format.is_lenient) => {
                self.insert_block(self.end_of_header(), &line)
            }
            _ if self.format.labelled_fields => own_line(self.end_of_header()),
            Some(front_matter) => own_line(front_matter.inner.end),
            None => self.insert_block(0, &format!("---\n{line}\n---")),
        }
    }

    /// This checkpoint with `stamp` in place of any earlier one.
    pub fn stamped(self, stamp: &Stamp) -> Self {
        let place = self.format.stamp_place();
        if place != StampPlace::FrontMatter {
            let is_in_place = |span: Span| {
                place == StampPlace::Header || Span::all(&self.text).from(span.end).trim(&self.text).is_empty()
            };
            let offset = if place == StampPlace::Header { self.end_of_header() } else { self.text.len() };
            let edits = match self.stamp_comment() {
                Some((span, _)) if is_in_place(span) => vec![Edit::replace(span, stamp.comment())],
                Some((span, _)) => vec![Edit::delete(span), self.insert_block(offset, &stamp.comment())],
                None => vec![self.insert_block(offset, &stamp.comment())],
            };
            return self.edited(&edits);
        }
        // Outside a series, `topic` is a field of the format's own.
        let is_series = self.format.is_series;
        let values = stamp.values().into_iter().filter(|(key, _)| is_series || *key != "topic");
        [("saved", Some(rfc3339(stamp.time)))].into_iter().chain(values).fold(self, |checkpoint, (key, value)| {
            let outdated = || {
                checkpoint
                    .field_by_key(key)
                    .map(|field| Edit::delete(whole_lines(&checkpoint.text, field.name.until(field.span.end))))
            };
            checkpoint.edited(value.map(|value| checkpoint.set_field(key, &value)).or_else(outdated).as_slice())
        })
    }
}
