//! Bytes to text and back, without loss.

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EncodingError {
    #[error("it is a binary file (it holds NUL bytes); save it as UTF-8 text")]
    Binary,
    #[error("it begins with a byte order mark but is damaged further on; save it again as UTF-8")]
    Damaged,
    #[error("its encoding, Windows-1252, cannot hold the new text; save it as UTF-8 first")]
    Unrepresentable,
}

pub fn decode(bytes: Vec<u8>) -> Result<(String, Encoding), EncodingError> {
    let strictly = |codec: &'static encoding_rs::Encoding, body: &[u8]| {
        codec.decode_without_bom_handling_and_without_replacement(body).map(String::from).ok_or(EncodingError::Damaged)
    };
    let (text, encoding) = match encoding_rs::Encoding::for_bom(&bytes) {
        Some((codec, mark)) => {
            let encoding = if codec == UTF_16LE {
                Encoding::Utf16Le
            } else if codec == UTF_16BE {
                Encoding::Utf16Be
            } else {
                Encoding::Utf8WithBom
            };
            (strictly(codec, bytes.get(mark..).unwrap_or_default())?, encoding)
        }
        None => match String::from_utf8(bytes) {
            Ok(text) => (text, Encoding::Utf8),
            Err(error) => (strictly(WINDOWS_1252, error.as_bytes())?, Encoding::Windows1252),
        },
    };
    if text.contains('\0') { Err(EncodingError::Binary) } else { Ok((text, encoding)) }
}

impl Encoding {
    pub fn encode(self, text: &str) -> Result<Vec<u8>, EncodingError> {
        let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => Ok(text.into()),
            Self::Utf8WithBom => Ok([UTF8_BOM, text.as_bytes()].concat()),
            Self::Utf16Le => Ok(units().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Ok(units().flat_map(u16::to_be_bytes).collect()),
            Self::Windows1252 => match WINDOWS_1252.encode(text) {
                (bytes, _, false) => Ok(bytes.into_owned()),
                (_, _, true) => Err(EncodingError::Unrepresentable),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_survives_a_round_trip() {
        use Encoding::*;
        for encoding in [Utf8, Utf8WithBom, Utf16Le, Utf16Be, Windows1252] {
            let bytes = encoding.encode("café — ok\r\n").unwrap();
            assert_eq!(decode(bytes), Ok(("café — ok\r\n".into(), encoding)));
        }
    }

    #[test]
    fn what_cannot_be_kept_is_refused() {
        assert_eq!(decode(b"a\0b".to_vec()), Err(EncodingError::Binary));
        assert_eq!(decode(vec![0xff, 0xfe, 0x41]), Err(EncodingError::Damaged));
        assert_eq!(Encoding::Windows1252.encode("日本"), Err(EncodingError::Unrepresentable));
    }
}
