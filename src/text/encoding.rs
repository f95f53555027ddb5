//! Bytes to text and back. Only a text that was decoded without loss can be encoded again.

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    /// The text has replacement characters where the bytes were not valid.
    InvalidUtf8,
    InvalidUtf16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodingError {
    #[error("it is a binary file (it holds NUL bytes); save it as UTF-8 text")]
    Binary,
    #[error("it is not valid UTF-8, so some of its text would be lost; save it as UTF-8 first")]
    Invalid,
}

pub fn decode(bytes: &[u8]) -> Result<(String, Encoding), EncodingError> {
    let (text, codec, has_errors) = UTF_8.decode(bytes);
    if text.contains('\0') {
        return Err(EncodingError::Binary);
    }
    let encoding = match has_errors {
        true if codec == UTF_8 => Encoding::InvalidUtf8,
        true => Encoding::InvalidUtf16,
        false if codec == UTF_16LE => Encoding::Utf16Le,
        false if codec == UTF_16BE => Encoding::Utf16Be,
        false if bytes.starts_with(UTF8_BOM) => Encoding::Utf8WithBom,
        false => Encoding::Utf8,
    };
    Ok((text.into_owned(), encoding))
}

/// Takes the bytes that are not UTF-8 for Windows-1252. The others stay, since one file may hold both.
pub fn from_windows_1252(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0;
    }
    text
}

impl Encoding {
    pub fn is_valid(self) -> bool {
        !matches!(self, Self::InvalidUtf8 | Self::InvalidUtf16)
    }

    pub fn encode(self, text: &str) -> Result<Vec<u8>, EncodingError> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => Ok(text.into()),
            Self::Utf8WithBom => Ok([UTF8_BOM, text.as_bytes()].concat()),
            Self::Utf16Le => Ok(units().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Ok(units().flat_map(u16::to_be_bytes).collect()),
            Self::InvalidUtf8 | Self::InvalidUtf16 => Err(EncodingError::Invalid),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_survives_a_round_trip() {
        use Encoding::*;
        for encoding in [Utf8, Utf8WithBom, Utf16Le, Utf16Be] {
            let bytes = encoding.encode("café — ok\r\n").unwrap();
            assert_eq!(decode(&bytes), Ok(("café — ok\r\n".into(), encoding)));
        }
    }

    #[test]
    fn a_stray_byte_spoils_no_other_letter() {
        let bytes = ["Größe ".as_bytes(), b"\xe9"].concat();
        assert_eq!(decode(&bytes), Ok(("Größe \u{fffd}".into(), Encoding::InvalidUtf8)));
        assert_eq!(from_windows_1252(&bytes), "Größe é");
        assert_eq!(decode(&[0xff, 0xfe, 0x41]), Ok(("\u{fffd}".into(), Encoding::InvalidUtf16)));
        assert_eq!(decode(b"a\0b"), Err(EncodingError::Binary));
    }
}
