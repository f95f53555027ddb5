//! The date that a checkpoint gives itself: in a field, its title, a table, a footer or its name.

use crate::checkpoint::{Checkpoint, FileName};
use crate::formats::FieldKind;
use crate::lexicon::Concept;
use crate::syntax::date::{Timestamp, first_date, parse_timestamp};
use crate::syntax::{Line, LineKind, name_key, table_cells};

const HEADER_LINES: usize = 40;
const FOOTER_LINES: usize = 6;

impl Checkpoint {
    /// Of several, the latest: a file that was created in March and updated in May was written in May.
    pub fn own_time(&self, name: &FileName) -> Option<Timestamp> {
        let mut dates = Vec::from_iter(self.written_time());
        if !self.format.is_native {
            dates.extend(self.dates_in_the_text());
        }
        let written = dates.into_iter().max_by_key(|date| (date.date, date.time));
        let named = if self.format.is_kept_in_handoffs() { None } else { name.time };
        match (written, named) {
            (Some(written), Some(named)) if written.time.is_none() && written.date == named.date => Some(named),
            (written, named) => written.or(named),
        }
    }

    fn dates_in_the_text(&self) -> Vec<Timestamp> {
        let mut dates = Vec::from_iter(self.log.newest.and_then(|entry| entry.date));
        if let Some(field) = self.field_of(FieldKind::Updated) {
            dates.extend(first_date(&field.value).map(|(_, date)| date));
        }
        if let Some((before, date)) = self.title().and_then(|title| first_date(self.raw(title)))
            && !before.rsplit(' ').next().is_some_and(|word| Concept::OtherDateWord.has(word))
        {
            dates.push(date);
        }
        let lines: Vec<&Line> = self
            .document
            .lines
            .iter()
            .filter(|line| line.is_prose() && !self.log.is_earlier(line.span.start))
            .collect();
        let is_in_header =
            |line: &Line| self.role_at(line.span.start).is_none_or(|role| role == crate::formats::Role::State);
        for (index, line) in lines.iter().enumerate().take(HEADER_LINES).filter(|(_, line)| is_in_header(line)) {
            dates.extend(self.labelled_date(line, &[Concept::UpdatedLabel, Concept::WrittenWord]));
            dates.extend(self.date_below_label(lines.get(index..).unwrap_or_default()));
        }
        for line in lines.iter().rev().take(FOOTER_LINES).filter(|line| line.item.is_none()) {
            dates.extend(self.labelled_date(line, &[Concept::WrittenWord]));
        }
        dates
    }

    /// "Last updated 2026-03-01.", or a row such as `| Date | 2026-03-01 |`.
    fn labelled_date(&self, line: &Line, labels: &[Concept]) -> Option<Timestamp> {
        let (before, date) = first_date(self.raw(line.content))?;
        let mut words: Vec<&str> = before.split(' ').collect();
        words.retain(|word| !Concept::DateFiller.has(word));
        labels.iter().any(|label| label.has(&words.join(" "))).then_some(date)
    }

    /// In a table of one row. With more, it is a log.
    fn date_below_label(&self, lines: &[&Line]) -> Option<Timestamp> {
        let [header, row, rest @ ..] = lines else { return None };
        let is_row = |line: &Line| line.kind == LineKind::TableRow;
        if header.kind != LineKind::TableHeader || !is_row(row) || rest.first().is_some_and(|line| is_row(line)) {
            return None;
        }
        // Further down, a table with a date is about something else.
        if self.document.headings.iter().skip(1).any(|heading| heading.span.start < header.span.start) {
            return None;
        }
        let is_label = |key: String| Concept::UpdatedLabel.has(&key) || Concept::WrittenWord.has(&key);
        let column =
            table_cells(&self.text, header.content).into_iter().position(|cell| is_label(name_key(self.raw(cell))))?;
        parse_timestamp(self.raw(*table_cells(&self.text, row.content).get(column)?)).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn date(text: &str) -> Option<String> {
        let format = crate::formats::free_form();
        let time = Checkpoint::read(text, &format).own_time(&FileName::parse("HANDOFF.md", &format));
        time.map(|time| time.date.to_string())
    }

    #[test]
    fn a_file_dates_itself_in_many_places() {
        for text in [
            "# Handoff — 2026-03-01\n",
            "# Session handoff (March 1, 2026)\n",
            "# 引き継ぎ2026年3月1日\n",
            "# Handoff\n\n| Field | Value |\n|-|-|\n| **Date** | 2026-03-01 |\n",
            "# Handoff\n\n| Branch | Date |\n|-|-|\n| main | 2026-03-01 |\n",
            "# Handoff\n\nLast updated 2026-03-01.\n",
            "# Handoff\n\n> Written on 1 March 2026, after the release.\n",
            "# Handoff\n\nDate: end of the day, 2026-03-01\n",
            "# Handoff\n\nCreated: 2026-01-01\n\n## Next steps\n\n- a\n\n---\n*Last updated: 2026-03-01*\n",
        ] {
            assert_eq!(date(text).as_deref(), Some("2026-03-01"), "{text}");
        }
    }

    #[test]
    fn other_dates_are_not_its_own() {
        for text in [
            "# Handoff for the 2026-03-01 launch\n",
            "# Handoff\n\nThe key expires 2026-03-01.\n",
            "# Handoff\n\n## Next steps\n\n- Date: 2026-03-01\n",
            "# Handoff\n\n| Date | What |\n|-|-|\n| 2026-03-01 | a |\n| 2026-03-02 | b |\n",
            "# Handoff\n\n```\nLast updated 2026-03-01\n```\n",
        ] {
            assert_eq!(date(text), None, "{text}");
        }
    }
}
