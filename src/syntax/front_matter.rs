//! YAML front matter. Where it is not YAML, its fields are still read line by line.

use granit_parser::{Event, Parser};

use super::names::name_key;
use crate::text::{Span, is_blank, line_spans, next_line_start};

const MAX_YAML_BYTES: usize = 64 * 1024;

/// A named value, from front matter or from a `Label: value` line.
#[derive(Clone, Debug)]
pub struct Field {
    /// The `name_key` of its name.
    pub key: String,
    pub name: Span,
    /// Without quotes; a list or a map as it was written.
    pub value: String,
    /// The value as written, with its quotes.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct YamlError {
    pub span: Span,
    pub cause: String,
}

#[derive(Clone, Debug)]
pub struct FrontMatter {
    /// From the opening `---` to the start of the body.
    pub span: Span,
    /// The lines between the delimiters.
    pub inner: Span,
    pub closed: bool,
    pub fields: Vec<Field>,
    pub error: Option<YamlError>,
}

pub fn parse(text: &str) -> Option<FrontMatter> {
    let mut lines = line_spans(text).skip_while(|line| line.trim(text).is_empty());
    let opening = lines.next().filter(|line| line.trim(text).of(text) == "---")?;
    let start = next_line_start(text, opening.end);
    let (mut fields_end, mut closing) = (start, None);
    let mut fields = Vec::new();
    let (mut after_blank, mut in_first_block) = (false, true);
    for line in lines {
        let written = line.of(text).trim_end_matches(is_blank);
        let field = field_on(text, line);
        let is_heading = written.starts_with("## ") || written.starts_with('<');
        if matches!(written, "---" | "...") {
            closing = Some(line);
            break;
        } else if is_heading || (after_blank && field.is_none() && written.starts_with(char::is_alphanumeric)) {
            break;
        }
        in_first_block &= !(after_blank && written.starts_with('#'));
        if in_first_block && !written.is_empty() && !written.starts_with('#') {
            fields_end = next_line_start(text, line.end);
        }
        fields.extend(field);
        after_blank = written.is_empty();
    }
    let inner = Span::new(start, closing.map_or(fields_end, |line| line.start));
    fields.retain(|field| inner.contains(field.name.start));
    // Without a single field, `---` is a thematic break.
    if fields.is_empty() && (closing.is_none() || !inner.trim(text).is_empty()) {
        return None;
    }
    let span = opening.until(closing.map_or(fields_end, |line| next_line_start(text, line.end)));
    let mut parsed = fields.clone();
    let error = read_yaml(text, inner, &mut parsed).err();
    let fields = if error.is_none() { parsed } else { fields };
    Some(FrontMatter { span, inner, closed: closing.is_some(), fields, error })
}

fn field_on(text: &str, line: Span) -> Option<Field> {
    let (name, value) = line.of(text).split_once(':')?;
    let bare = name.trim_end_matches(is_blank).trim_matches(['"', '\'']);
    let is_name = bare.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        && bare.len() <= 64
        && bare.chars().all(|c| c.is_alphanumeric() || is_blank(c) || matches!(c, '_' | '-' | '.'));
    if !is_name {
        return None;
    }
    let span = Span::locate(text, value).trim(text);
    let written = span.of(text);
    let unquoted = ['"', '\''].into_iter().find_map(|quote| written.strip_prefix(quote)?.strip_suffix(quote));
    let value = unquoted.unwrap_or_else(|| written.split(" #").next().unwrap_or(written)).trim();
    Some(Field { key: name_key(bare), name: Span::locate(text, bare), value: value.to_owned(), span })
}

/// Validates the YAML, and improves on the line scan's values where the parser knows better.
fn read_yaml(text: &str, inner: Span, fields: &mut [Field]) -> Result<(), YamlError> {
    let error_at = |offset: usize, cause: String| {
        let yaml = inner.of(text);
        let line =
            line_spans(yaml).take_while(|line| line.start <= offset).filter(|line| !line.trim(yaml).is_empty()).last();
        let span = line.map_or(inner, |line| Span::locate(text, line.of(yaml)));
        YamlError { span: span.trim(text), cause }
    };
    if inner.len() > MAX_YAML_BYTES {
        return Err(error_at(0, format!("it is over the limit of {} KiB", MAX_YAML_BYTES / 1024)));
    }
    // Two spaces for a no-break space keep every offset.
    let yaml = inner.of(text).replace('\u{a0}', "  ");
    let (mut depth, mut nodes, mut name_start, mut value_start) = (0_usize, 0_usize, 0, 0);
    for event in Parser::new_from_str(&yaml) {
        let (event, span) = event.map_err(|error| error_at(error.marker().byte_offset().unwrap_or(0), error.info()))?;
        let range = span.byte_range().unwrap_or_default();
        let span = Span::new(inner.start + range.start, inner.start + range.end);
        let value = match event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                depth += 1;
                value_start = if depth == 2 { span.start } else { value_start };
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                depth = depth.saturating_sub(1);
                let span = Span::new(value_start, span.end.min(inner.end)).trim(text);
                (depth == 1).then(|| (span.of(text).to_owned(), span))
            }
            Event::Scalar { .. } if depth == 0 && !span.is_empty() && !fields.is_empty() => {
                return Err(error_at(range.start, "a space must follow the colon".to_owned()));
            }
            Event::Scalar { value, .. } if depth == 1 => Some((value.trim().to_owned(), span.trim(text))),
            Event::Alias { .. } if depth == 1 => Some((span.of(text).to_owned(), span)),
            _ => None,
        };
        let Some((value, span)) = value else { continue };
        nodes += 1;
        if nodes % 2 == 1 {
            name_start = span.start;
        } else if let Some(field) = fields.get_mut(fields.partition_point(|field| field.name.start < name_start))
            && field.name.start <= name_start + 1
            && span.start > field.name.end
            && !matches!(span.of(text), "" | ":")
        {
            // A block scalar's span begins below its `|`, which belongs to the value too.
            let start = if field.span.is_empty() { span.start } else { field.span.start.min(span.start) };
            (field.value, field.span) = (value, Span::new(start, span.end));
        }
    }
    Ok(())
}

/// `value` as it must be written for YAML to read it back as that text.
pub fn yaml_scalar(value: &str) -> String {
    let is_plain = value.starts_with(char::is_alphanumeric)
        && value.chars().all(|c| c.is_alphanumeric() || " _-./:+(),".contains(c))
        && !value.contains(": ")
        && value.parse::<f64>().is_err()
        && !value.ends_with([':', ' '])
        && !["null", "true", "false", "yes", "no", "on", "off"].contains(&value.to_lowercase().as_str());
    if is_plain {
        return value.to_owned();
    }
    let escaped = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        c if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}') => {
            format!("\\u{:04x}", u32::from(c))
        }
        c => c.to_string(),
    };
    format!("\"{}\"", value.chars().map(escaped).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Vec<String> {
        parse(text).unwrap().fields.into_iter().map(|field| format!("{}={}", field.key, field.value)).collect()
    }

    #[test]
    fn reads_values_as_text() {
        let text = "\n---\ntime: 15:30\nGit-Commit: 'a''b' # c\nempty:\ntags: [a, b]\nnote: |\n  one\n  two\n---\n";
        assert_eq!(values(text), ["time=15:30", "git commit=a'b", "empty=", "tags=[a, b]", "note=one\ntwo"]);
    }

    #[test]
    fn reads_on_past_an_error() {
        let text = "---\nfeature: fix: login\nagent: \"kit\"\n---\n";
        assert_eq!(values(text), ["feature=fix: login", "agent=kit"]);
        assert_eq!(parse(text).unwrap().error.unwrap().span.of(text), "feature: fix: login");
    }

    #[test]
    fn unclosed_front_matter_leaves_the_body_alone() {
        let text = "---\ndate: 2026-03-02\n\n# Title\n\n## Summary\n\n---\n";
        let front_matter = parse(text).unwrap();
        assert!(!front_matter.closed);
        assert_eq!(front_matter.span.of(text), "---\ndate: 2026-03-02\n");
    }

    #[test]
    fn a_leading_thematic_break_is_no_front_matter() {
        assert!(parse("---\n\n# Title\n\nText.\n\n---\n").is_none());
    }

    #[test]
    fn written_values_read_back() {
        for value in ["fix: login", "a \"b\" #c", "[x]", "two\nlines", "no", "C:\\dir", "日本語"] {
            assert_eq!(values(&format!("---\nkey: {}\n---\n", yaml_scalar(value))), [format!("key={value}")]);
        }
    }
}
