//! `Content-Length` framing that finds its way back after anything malformed.

use std::io::{BufRead, Read};

/// Room for the largest checkpoint even if every character is escaped.
pub const MAX_MESSAGE_BYTES: u64 = 32 * 1024 * 1024;
const HEADER: &[u8] = b"content-length:";
/// A header is looked for in the end of a line, which is where it stands after a body that was not read.
const KEPT_LINE_BYTES: usize = 128;

#[derive(Debug, PartialEq, Eq)]
pub enum Frame {
    Body(Vec<u8>),
    /// Its body is not waited for: the length may be a lie.
    TooLarge,
    BadLength,
}

/// The end of the next line; `None` at the end of input.
fn line_end(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    loop {
        if input.take(64 * 1024).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
        line.drain(..line.len().saturating_sub(KEPT_LINE_BYTES));
        if line.ends_with(b"\n") {
            return Some(line);
        }
    }
}

/// `None` at the end of input.
pub fn next_frame(input: &mut impl BufRead) -> Option<Frame> {
    let mut length = None;
    loop {
        let line = line_end(input)?.to_ascii_lowercase();
        if let Some(start) = memchr::memmem::rfind(&line, HEADER) {
            let digits = String::from_utf8_lossy(line.get(start + HEADER.len()..)?).trim().to_owned();
            match digits.parse::<u64>() {
                Ok(bytes) if bytes <= MAX_MESSAGE_BYTES => length = Some(bytes),
                _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
                    return Some(Frame::TooLarge);
                }
                _ => return Some(Frame::BadLength),
            }
        } else if let Some(length) = length
            && line.trim_ascii().is_empty()
        {
            let mut body = Vec::with_capacity(usize::try_from(length).ok()?.min(1024 * 1024));
            input.take(length).read_to_end(&mut body).ok()?;
            return (body.len() as u64 == length).then_some(Frame::Body(body));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_message_is_found_after_a_bad_one() {
        let good = "Content-Length: 2\r\nContent-Type: x\r\n\r\n{}";
        let text = format!(
            "noise\r\n\r\n{good}Content-Length: 1073741824\r\n\r\n{}{good}content-length: -1\r\n\r\n{good}Content-Length: 9\r\n\r\n{{",
            "x".repeat(200_000)
        );
        let mut input = text.as_bytes();
        let body = || Frame::Body(b"{}".to_vec());
        assert_eq!(
            std::iter::from_fn(|| next_frame(&mut input)).collect::<Vec<_>>(),
            [body(), Frame::TooLarge, body(), Frame::BadLength, body()]
        );
    }
}
