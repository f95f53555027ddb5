//! Dates and times as people and agents write them.

use chrono::{FixedOffset, Local, NaiveDate, NaiveDateTime, NaiveTime, SecondsFormat, TimeDelta, TimeZone};

use crate::text::count;

use crate::lexicon::Concept;
use crate::text::is_blank;

pub type DateTime = chrono::DateTime<FixedOffset>;

/// A date with as much precision as was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    pub date: NaiveDate,
    pub time: Option<NaiveTime>,
    pub zone: Option<FixedOffset>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateError {
    /// Day and month could be either way round.
    Ambiguous(NaiveDate, NaiveDate),
    Unreadable,
}

impl Timestamp {
    pub fn naive(self) -> NaiveDateTime {
        self.date.and_time(self.time.unwrap_or_default())
    }

    /// Beyond doubt: a time without a zone may be that of any place on earth.
    pub fn is_after(self, now: DateTime) -> bool {
        let slack = if self.zone.is_some() { TimeDelta::minutes(10) } else { TimeDelta::hours(14) };
        self.date_time() - now > slack
    }

    /// No zone means local time.
    pub fn date_time(self) -> DateTime {
        let naive = self.naive();
        let zoned = match self.zone {
            Some(zone) => zone.from_local_datetime(&naive).earliest(),
            None => Local.from_local_datetime(&naive).earliest().map(|local| local.fixed_offset()),
        };
        zoned.unwrap_or_else(|| naive.and_utc().fixed_offset())
    }
}

pub fn rfc3339(time: DateTime) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// "2h ago", in the largest unit that fits.
pub fn age(then: DateTime, now: DateTime) -> String {
    match (now - then).num_minutes() {
        ..-10 => "in the future".to_owned(),
        -10..1 => "just now".to_owned(),
        minutes @ 1..60 => format!("{minutes}m ago"),
        minutes @ 60..1440 => format!("{}h ago", minutes / 60),
        minutes => format!("{}d ago", minutes / 1440),
    }
}

/// The same for the middle of a sentence: "2 days ago".
pub fn age_in_words(then: DateTime, now: DateTime) -> String {
    match (now - then).num_minutes() {
        ..1 => age(then, now),
        minutes @ 1..60 => format!("{} ago", count(minutes.unsigned_abs() as usize, "minute")),
        minutes @ 60..1440 => format!("{} ago", count(minutes.unsigned_abs() as usize / 60, "hour")),
        minutes => format!("{} ago", count(minutes.unsigned_abs() as usize / 1440, "day")),
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.0.trim_start_matches(wanted);
        let taken = self.0.split_at(self.0.len() - rest.len()).0;
        self.0 = rest;
        taken
    }

    fn one_of(&mut self, chars: &str) -> Option<char> {
        let c = self.0.chars().next().filter(|&c| chars.contains(c))?;
        self.0 = self.0.strip_prefix(c)?;
        Some(c)
    }

    fn number(&mut self, digits: std::ops::RangeInclusive<usize>) -> Option<u32> {
        Some(self.take(|c| c.is_ascii_digit())).filter(|taken| digits.contains(&taken.len()))?.parse().ok()
    }

    /// Exactly `digits` digits, even if more follow.
    fn fixed(&mut self, digits: usize) -> Option<u32> {
        let (taken, rest) =
            self.0.split_at_checked(digits).filter(|(taken, _)| taken.bytes().all(|byte| byte.is_ascii_digit()))?;
        self.0 = rest;
        taken.parse().ok()
    }

    fn word(&mut self) -> String {
        self.take(char::is_alphabetic).to_lowercase()
    }

    fn gap(&mut self) {
        self.take(|c| is_blank(c) || matches!(c, ',' | '.' | '-'));
    }

    /// Runs `read`, and moves on only if it succeeds.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        read(&mut trial).inspect(|_| *self = trial)
    }

    fn keyword(&mut self, words: &[&str]) -> Option<String> {
        self.attempt(|cursor| Some(cursor.word()).filter(|word| words.contains(&word.as_str())))
    }

    fn word_for(&mut self, concept: Concept) {
        self.attempt(|cursor| concept.has(&cursor.word()).then_some(()));
    }

    fn month(&mut self) -> Option<u32> {
        let word = self.word();
        self.gap();
        let name = if word == "sept" { "sep" } else { &word };
        name.parse::<chrono::Month>().ok().map(|month| month.number_from_month())
    }

    fn day(&mut self) -> Option<u32> {
        let day = self.number(1..=2)?;
        self.word_for(Concept::OrdinalSuffix);
        self.gap();
        self.word_for(Concept::DayMonthLink);
        self.gap();
        Some(day)
    }

    fn three_numbers(
        &mut self,
        first: std::ops::RangeInclusive<usize>,
        last: std::ops::RangeInclusive<usize>,
    ) -> Option<[u32; 3]> {
        let first = self.number(first)?;
        self.one_of("-/.年")?;
        let second = self.number(1..=2)?;
        self.one_of("-/.月")?;
        let third = self.number(last)?;
        self.one_of("日");
        Some([first, second, third])
    }

    fn weekday(&mut self) {
        self.attempt(|cursor| cursor.word().parse::<chrono::Weekday>().ok().map(|_| cursor.gap()));
    }

    /// `Mon Mar  2 17:45:00 UTC 2026`, as `date` prints it, and git with the zone last.
    fn with_year_behind_time(&mut self) -> Option<Timestamp> {
        self.weekday();
        let (month, day) = (self.month()?, self.day()?);
        let (time, zone) = self.time()?;
        self.take(|c| is_blank(c) || c.is_ascii_uppercase());
        let date = calendar_date(self.number(4..=4)?, month, day)?;
        self.take(is_blank);
        Some(Timestamp { date, time: Some(time), zone: zone.or_else(|| self.offset()) })
    }

    fn date(&mut self) -> Result<NaiveDate, DateError> {
        self.weekday();
        let date = if let Some([year, month, day]) = self.attempt(|cursor| cursor.three_numbers(4..=4, 1..=2)) {
            calendar_date(year, month, day)
        } else if let Some([a, b, year]) = self.attempt(|cursor| cursor.three_numbers(1..=2, 4..=4)) {
            match (calendar_date(year, a, b), calendar_date(year, b, a)) {
                (Some(one), Some(other)) if one != other => return Err(DateError::Ambiguous(one, other)),
                (one, other) => one.or(other),
            }
        } else {
            let month_first = self.attempt(|cursor| Some((cursor.month()?, cursor.day()?)));
            let parts = month_first.or_else(|| self.day().and_then(|day| Some((self.month()?, day))));
            parts.and_then(|(month, day)| calendar_date(self.number(4..=4)?, month, day))
        };
        date.ok_or(DateError::Unreadable)
    }

    fn time(&mut self) -> Option<(NaiveTime, Option<FixedOffset>)> {
        let hour = self.number(1..=2)?;
        let minute = self.one_of(":").and_then(|_| self.number(2..=2))?;
        let second = self.attempt(|cursor| cursor.one_of(":").and_then(|_| cursor.number(2..=2))).unwrap_or(0);
        self.attempt(|cursor| {
            cursor.one_of(".,")?;
            cursor.take(|c| c.is_ascii_digit()).chars().next()
        });
        self.take(is_blank);
        let hour = match self.keyword(&["am", "pm"]) {
            Some(half) if hour <= 12 => hour % 12 + if half == "pm" { 12 } else { 0 },
            _ => hour,
        };
        self.take(|c| is_blank(c) || c == '(');
        let named = self.attempt(|cursor| zone_named(&cursor.word()));
        Some((NaiveTime::from_hms_opt(hour, minute, second)?, self.attempt(Self::offset).or(named)))
    }

    fn offset(&mut self) -> Option<FixedOffset> {
        let sign = if self.one_of("+-−")? == '+' { 1 } else { -1 };
        let hours = self.fixed(2).or_else(|| self.fixed(1)).filter(|&hours| hours <= 14)?;
        self.one_of(":");
        let minutes = Some(self.fixed(2).unwrap_or(0)).filter(|&minutes| minutes < 60)?;
        FixedOffset::east_opt(sign * i32::try_from(hours * 3600 + minutes * 60).ok()?)
    }
}

/// CST and IST are left out, since each is the name of several.
fn zone_named(name: &str) -> Option<FixedOffset> {
    let hours = match name {
        "z" | "utc" | "gmt" | "wet" => 0,
        "cet" | "mez" | "bst" | "west" | "wat" => 1,
        "cest" | "mesz" | "eet" | "sast" => 2,
        "eest" | "msk" | "eat" => 3,
        "ict" | "wib" => 7,
        "sgt" | "hkt" | "awst" => 8,
        "jst" | "kst" => 9,
        "aest" => 10,
        "aedt" => 11,
        "nzst" => 12,
        "nzdt" => 13,
        "brt" => -3,
        "edt" => -4,
        "est" | "cdt" => -5,
        "mdt" => -6,
        "mst" | "pdt" => -7,
        "pst" => -8,
        "hst" => -10,
        _ => return None,
    };
    FixedOffset::east_opt(hours * 3600)
}

fn calendar_date(year: u32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(i32::try_from(year).ok()?, month, day)
}

fn undecorated(text: &str) -> Cursor<'_> {
    Cursor(text.trim_start_matches(|c| is_blank(c) || "\"'`*_“”‘’~".contains(c)))
}

/// Reads the date that `text` begins with. Words after it are ignored.
pub fn parse_timestamp(text: &str) -> Result<Timestamp, DateError> {
    let mut cursor = undecorated(text);
    let date = match cursor.date() {
        Ok(date) => date,
        Err(error) => return undecorated(text).with_year_behind_time().ok_or(error),
    };
    cursor.take(|c| is_blank(c) || "Tt,_@-–—~".contains(c));
    cursor.word_for(Concept::TimeLink);
    cursor.take(is_blank);
    let mut probe = cursor;
    if probe.number(1..=2).and_then(|_| probe.one_of(":")).is_none() {
        return Ok(Timestamp { date, time: None, zone: None });
    }
    let (time, zone) = cursor.time().ok_or(DateError::Unreadable)?;
    Ok(Timestamp { date, time: Some(time), zone })
}

pub fn parse_time(text: &str) -> Option<(NaiveTime, Option<FixedOffset>)> {
    undecorated(text).time()
}

/// A date that stands further into a line is about something else.
const MAX_BYTES_BEFORE_DATE: usize = 120;

/// The first date in `text`, and the words before it.
pub fn first_date(text: &str) -> Option<(String, Timestamp)> {
    let mut previous = ' ';
    for (start, c) in text.char_indices().take_while(|(start, _)| *start < MAX_BYTES_BEFORE_DATE) {
        let begins_word = c.is_ascii_alphanumeric() && !previous.is_ascii_alphanumeric();
        let (before, rest) = text.split_at(start);
        if begins_word && let Ok(date) = parse_timestamp(rest) {
            return Some((super::names::name_key(before), date));
        }
        previous = c;
    }
    None
}

/// The first date in a file's name, the time behind it if `timed`, and the rest of the name.
pub fn parse_name(stem: &str, timed: bool) -> Option<(Timestamp, &str)> {
    let mut cursor = Cursor(stem);
    let date = loop {
        cursor.take(|c| !c.is_ascii_digit());
        let found = cursor.attempt(|cursor| {
            let year = cursor.fixed(4).filter(|year| (1970..2200).contains(year))?;
            cursor.one_of("-");
            let month = cursor.fixed(2)?;
            cursor.one_of("-");
            calendar_date(year, month, cursor.fixed(2)?)
        });
        match found {
            Some(date) => break date,
            None if cursor.take(|c| c.is_ascii_digit()).is_empty() => return None,
            None => {}
        }
    };
    let time = cursor.attempt(|cursor| {
        if !timed {
            return None;
        }
        cursor.one_of("_-T")?;
        let hour = cursor.fixed(2)?;
        let separated = cursor.one_of("-").is_some();
        let minute = cursor.fixed(2)?;
        let second = cursor.attempt(|cursor| {
            if separated { cursor.one_of("-").and_then(|_| cursor.number(2..=2)) } else { cursor.number(2..=2) }
        });
        NaiveTime::from_hms_opt(hour, minute, second.unwrap_or(0))
    });
    cursor.one_of("_-");
    Some((Timestamp { date, time, zone: None }, cursor.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        let Timestamp { date, time, zone } = parse_timestamp(text).unwrap();
        [Some(date.to_string()), time.map(|time| time.to_string()), zone.map(|zone| zone.to_string())]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn reads_dates_in_their_usual_spellings() {
        for text in [
            "2026-03-04",
            "'2026/3/4'",
            "March 4, 2026",
            "Wed, 4th Mar 2026",
            "2026-03-04 (late)",
            "2026年3月4日",
            "2026-03-04 tonight",
        ] {
            assert_eq!(read(text), "2026-03-04", "{text}");
        }
        assert_eq!(read("25/03/2026"), "2026-03-25");
    }

    #[test]
    fn reads_times_and_zones() {
        assert_eq!(read("2026-03-04T17:45:10.123Z"), "2026-03-04 17:45:10 +00:00");
        assert_eq!(read("2026-03-04 17:45 -0500"), "2026-03-04 17:45:00 -05:00");
        assert_eq!(read("2026-03-04 17:45 UTC+2"), "2026-03-04 17:45:00 +02:00");
        assert_eq!(read("March 4, 2026 at 5:45 PM CET"), "2026-03-04 17:45:00 +01:00");
        assert_eq!(read("Wed Mar  4 17:45:10 UTC 2026"), "2026-03-04 17:45:10 +00:00");
        assert_eq!(read("Wed Mar  4 05:45:10 PM CET 2026"), "2026-03-04 17:45:10 +01:00");
        assert_eq!(read("Wed Mar 4 17:45:10 2026 -0500"), "2026-03-04 17:45:10 -05:00");
    }

    #[test]
    fn does_not_guess() {
        assert!(matches!(parse_timestamp("03/04/2026"), Err(DateError::Ambiguous(..))));
        for text in ["yesterday", "2026-02-30", "2026-03-04T25:00", "2026-03", ""] {
            assert_eq!(parse_timestamp(text), Err(DateError::Unreadable), "{text}");
        }
    }

    #[test]
    fn reads_file_names() {
        let read = |stem, timed| parse_name(stem, timed).map(|(time, slug)| format!("{} {slug}", time.naive()));
        assert_eq!(read("2026-03-04_17-45_a-b", true).unwrap(), "2026-03-04 17:45:00 a-b");
        assert_eq!(read("handoff_20260304-174510-a", true).unwrap(), "2026-03-04 17:45:10 a");
        assert_eq!(read("2026-03-04-1234-fix", false).unwrap(), "2026-03-04 00:00:00 1234-fix");
        assert_eq!(read("v12-notes", true), None);
    }
}
