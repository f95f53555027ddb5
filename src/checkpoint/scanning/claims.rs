//! What a checkpoint says that the repository can confirm: commits, and names in the code.

use super::path_shape::has_extension;
use crate::checkpoint::{Checkpoint, PathMention};
use crate::formats::FieldKind;
use crate::lexicon::Concept;
use crate::syntax::{InlineKind, Line, LineKind, name_key, table_cells};
use crate::text::Span;

const MAX_CLAIMS: usize = 300;
/// How many words may stand between "commit" and its hash.
const MAX_WORDS_BETWEEN: usize = 2;
/// How much of a line is read on each side of a claim.
const REACH_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NameKind {
    Identifier,
    /// Of a `package.json`.
    Script,
    /// Of a makefile.
    Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CodeName {
    pub kind: NameKind,
    pub text: String,
}

fn looks_like_hash(word: &str) -> bool {
    matches!(word.len(), 7..=12 | 40)
        && word.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        && word.contains(char::is_alphabetic)
}

/// Whether seven hexadecimal digits stand in a row. Any other byte rules out the seven runs that would hold it.
fn has_hex_run(text: &str) -> bool {
    let mut start = 0;
    while let Some(run) = text.as_bytes().get(start..start + 7) {
        match run.iter().rposition(|byte| !byte.is_ascii_hexdigit()) {
            Some(other) => start += other + 1,
            None => return true,
        }
    }
    false
}

fn is_identifier(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// The names in one code span.
fn names_in(code: &str) -> Vec<(NameKind, &str)> {
    let is_task = |word: &str| {
        word.starts_with(char::is_alphanumeric) && word.chars().all(|c| c.is_alphanumeric() || "-_:.".contains(c))
    };
    let mut names = Vec::new();
    // A command has two words at least.
    let commands = if code.bytes().all(|byte| byte.is_ascii_graphic()) { "" } else { code };
    for command in commands.split(['&', ';', '|']) {
        match command.split_whitespace().collect::<Vec<_>>().as_slice() {
            ["npm" | "pnpm" | "yarn" | "bun", "run" | "run-script", script, ..]
            | ["pnpm" | "yarn", script, ..]
            | ["npm", script @ ("test" | "start"), ..]
                if is_task(script) =>
            {
                names.push((NameKind::Script, *script))
            }
            ["make", targets @ ..] => names
                .extend(targets.iter().take_while(|target| is_task(target)).map(|target| (NameKind::Target, *target))),
            _ => {}
        }
    }
    let path = code.split('(').next().unwrap_or(code).trim_end_matches('!');
    let parts = path.split(['.', ':', '#']).filter(|part| !part.is_empty());
    let is_file = || code.split(':').next().is_some_and(|first| !first.contains('(') && has_extension(first));
    if !path.contains('/') && parts.clone().all(is_identifier) && !is_file() {
        names.extend(
            parts.filter(|part| part.len() >= 4 && !looks_like_hash(part)).map(|part| (NameKind::Identifier, part)),
        );
    }
    names
}

impl Checkpoint {
    fn public_lines(&self) -> impl Iterator<Item = &Line> {
        self.document.lines_in(self.own_text()).iter().filter(|line| {
            line.is_prose() && !self.is_private(line.span.start) && !self.log.is_earlier(line.span.start)
        })
    }

    /// The words of a line before a span and after it, as `name_key`s.
    fn words_around(&self, span: Span) -> (String, String) {
        let line = self.document.line_at(span.start).map_or(span, |line| line.content);
        let start = self.text.floor_char_boundary(span.start.saturating_sub(REACH_BYTES)).max(line.start);
        (name_key(self.raw(Span::new(start.min(span.start), span.start))), name_key(self.raw(line.from(span.end))))
    }

    /// Whether the words right beside the thing at `span` say what became of it: "Deleted `a`", "`a` (renamed to `b`)".
    /// "`a`: removed the loop" and "Remove `a`" do not.
    pub fn calls_removed(&self, span: Span) -> bool {
        let line = self.document.line_at(span.start).map_or(span, |line| line.content);
        let start =
            self.text.floor_char_boundary(span.start.saturating_sub(REACH_BYTES)).max(line.start).min(span.start);
        let end = self.text.floor_char_boundary(span.end + REACH_BYTES).min(line.end);
        let before = self.raw(Span::new(start, span.start));
        let after = self.raw(line.from(span.end).until(end)).trim_start_matches(['`', '*', ' ', '(', ':', '—', '-']);
        let word_before = name_key(before).rsplit(' ').next().unwrap_or_default().to_owned();
        let remark = name_key(after.split(['.', ',', ';', ')', '`']).next().unwrap_or_default());
        let remark = ["was ", "is ", "has been "].iter().find_map(|verb| remark.strip_prefix(verb)).unwrap_or(&remark);
        let goes_on =
            |rest: &str| ["", "to", "into", "by", "in"].contains(&rest.trim().split(' ').next().unwrap_or_default());
        after.starts_with(['→', '>'])
            || (Concept::RemovalWord.has(&word_before) && !before.trim_end_matches([' ', '`']).ends_with('.'))
            || Concept::RemovalWord.strip_from(remark).is_some_and(goes_on)
    }

    /// As a `name_key`; not the file's title.
    fn heading_above(&self, span: Span) -> String {
        let headings = &self.document.headings;
        let above =
            headings.get(..headings.partition_point(|heading| heading.span.start < span.start)).and_then(<[_]>::last);
        above.filter(|heading| heading.level > 1).map(|heading| name_key(self.raw(heading.title))).unwrap_or_default()
    }

    /// The line of `src/a.rs:12`, of "line 12 of `src/a.rs`", and of "`src/a.rs` (lines 12-20)".
    pub fn line_named_with(&self, mention: &PathMention) -> Option<usize> {
        if mention.line.is_some() {
            return mention.line;
        }
        let line = self.document.line_at(mention.span.start)?.content;
        let sides = [line.until(mention.span.start), line.from(mention.span.end)];
        let has_digit = || sides.iter().any(|side| self.raw(*side).bytes().any(|byte| byte.is_ascii_digit()));
        if line.len() > 10 * REACH_BYTES
            || !has_digit()
            || !Concept::LineWord.is_part_of(&self.raw(line).to_lowercase())
        {
            return None;
        }
        let (before, after) = self.words_around(mention.span);
        let is_number = |word: &&str| word.parse::<usize>().is_ok();
        let mut before = before.rsplit(' ');
        if before.next().is_some_and(|word| Concept::LineLink.has(word))
            && let Some(number) = before.clone().take_while(is_number).last()
            && before.find(|word| !is_number(word)).is_some_and(|word| Concept::LineWord.has(word))
        {
            return number.parse().ok();
        }
        let ends_sentence =
            self.raw(line.from(mention.span.end)).trim_start_matches(['`', '*', ')']).starts_with(['.', ';']);
        let mut after = after.split(' ').skip_while(|word| Concept::LineLink.has(word));
        if ends_sentence || !Concept::LineWord.has(after.next()?) {
            return None;
        }
        let number = after.next()?.parse().ok()?;
        // In "`a.rs`, line 12 of `b.rs`" it belongs to the second.
        if after.find(|word| !is_number(word)).is_some_and(|word| Concept::LineLink.has(word)) {
            None
        } else {
            Some(number)
        }
    }

    pub fn code_names(&self) -> Vec<(Span, CodeName)> {
        let spans = self.public_lines().flat_map(|line| self.document.inlines_in(line.content));
        let code = spans.filter(|inline| {
            inline.kind == InlineKind::Code
                && inline.inner.len() < REACH_BYTES
                && self.shown(inline.inner) == self.raw(inline.inner)
        });
        let names = code.flat_map(|inline| names_in(self.raw(inline.inner)));
        names
            .take(MAX_CLAIMS)
            .map(|(kind, text)| (Span::locate(&self.text, text), CodeName { kind, text: text.to_owned() }))
            .collect()
    }

    /// The hashes that the text calls commits of this repository. Their shape alone could be a password's.
    pub fn commit_claims(&self) -> Vec<Span> {
        let mut claims = Vec::new();
        if let Some(field) = self.field_of(FieldKind::Commit)
            && self.stamp().is_none()
        {
            claims.extend(self.hashes_in(field.span).next());
        }
        let mut commit_column = None;
        for line in self.public_lines() {
            if line.kind == LineKind::TableHeader {
                let mut cells = table_cells(&self.text, line.content).into_iter();
                commit_column = cells.position(|cell| Concept::CommitWord.is_among(&name_key(self.raw(cell))));
            }
            // Most lines have no run of hexadecimal digits, and this is far quicker than splitting them into words.
            if !has_hex_run(self.raw(line.content)) {
                continue;
            }
            let mut previous: Option<Span> = None;
            for hash in self.hashes_in(line.content).take(MAX_CLAIMS) {
                let is_in_column = line.kind == LineKind::TableRow
                    && commit_column
                        .and_then(|column| table_cells(&self.text, line.content).get(column).copied())
                        .is_some_and(|cell| cell.contains(hash.start));
                let continues_list = previous.is_some_and(|previous| {
                    let between = name_key(self.raw(Span::new(previous.end, hash.start)));
                    between.is_empty() || Concept::ListLink.has(&between)
                });
                if (is_in_column || continues_list || self.is_called_commit(hash))
                    && !self.is_about_another_repository(hash)
                {
                    claims.push(hash);
                    previous = Some(hash);
                }
            }
            if claims.len() > MAX_CLAIMS {
                break;
            }
        }
        claims
    }

    /// Whole words only: not part of a path, an address or `owner/repo@hash`.
    fn hashes_in(&self, span: Span) -> impl Iterator<Item = Span> {
        let words = self.shown(span).split(|c: char| !c.is_ascii() || c.is_whitespace() || "`*,;()[]|\"'".contains(c));
        let words = words.flat_map(|word| word.split("..")).map(|word| word.trim_matches(['.', ':', '_']));
        words.filter(|word| looks_like_hash(word)).map(|word| Span::locate(self.masked(), word))
    }

    fn is_called_commit(&self, hash: Span) -> bool {
        let (before, after) = self.words_around(hash);
        let nearest: Vec<&str> = before.rsplit(' ').take(MAX_WORDS_BETWEEN + 1).collect();
        let names_it = nearest
            .iter()
            .position(|word| Concept::CommitWord.has(word))
            .is_some_and(|distance| nearest.iter().take(distance).all(|word| Concept::CommitLink.has(word)));
        let ends_with =
            |phrase: &str| before.strip_suffix(phrase).is_some_and(|rest| rest.is_empty() || rest.ends_with(' '));
        let begins_listed_commit = before.is_empty() && Concept::CommitWord.is_among(&self.heading_above(hash));
        let has_digit = self.raw(hash).contains(|c: char| c.is_ascii_digit());
        let is_implied = Concept::CommitPhrase.words().any(ends_with)
            || begins_listed_commit
            || (after == "commit" || after.starts_with("commit "));
        names_it || (has_digit && is_implied)
    }

    fn is_about_another_repository(&self, hash: Span) -> bool {
        let (before, after) = self.words_around(hash);
        let has_address = self.document.line_at(hash.start).is_some_and(|line| self.raw(line.content).contains("://"));
        has_address || [before, after].iter().any(|words| Concept::OtherRepository.is_among(words))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn handoff(text: &str) -> Checkpoint {
        Checkpoint::read(format!("# Handoff\n\n{text}\n"), &crate::formats::free_form())
    }

    #[test]
    fn a_hash_is_a_commit_only_where_the_text_says_so() {
        for (text, commits) in [
            ("See commit `9f31c0e`.", 1),
            ("**Last commit:** 9f31c0e (tests)", 1),
            ("Commits 9f31c0e, 1a2b3c4 and 5d6e7f8..0a1b2c3", 4),
            ("Fixed in 9f31c0e; HEAD is at 1a2b3c4", 2),
            ("| What | Commit |\n|-|-|\n| 1a2b3c4 | 9f31c0e |", 1),
            ("## Recent commits\n\n- `9f31c0e` Add retries for 1a2b3c4", 1),
            ("The password is 9f31c0e", 0),
            ("Do not commit the password 9f31c0e", 0),
            ("Container 9f31c0e1a2b3 runs; commit 1234567", 0),
            ("Upstream commit 9f31c0e fixes it", 0),
            ("See commit acme/tools@9f31c0e", 0),
            ("```\ncommit 9f31c0e\n```", 0),
        ] {
            assert_eq!(handoff(text).commit_claims().len(), commits, "{text}");
        }
    }

    #[test]
    fn names_are_taken_from_code_spans() {
        let text = "`Queue::push_job(id)`, `npm run test:e2e`, `cd web && make lint docs`, `config.json`, `test_jobs.py::retries`, `git push`, `a.b`, parse_row";
        let names: Vec<String> =
            handoff(text).code_names().into_iter().map(|(_, name)| format!("{:?} {}", name.kind, name.text)).collect();
        assert_eq!(names, ["Identifier Queue", "Identifier push_job", "Script test:e2e", "Target lint", "Target docs"]);
    }
}
