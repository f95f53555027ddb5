//! The JSON that programs rely on: a result of `app`, with the version of its keys.

use serde::Serialize;
use serde_json::{Value, json};

use crate::text::printable;

const VERSION: u32 = 1;

pub fn of(result: &impl Serialize) -> Value {
    let mut value = json!(result);
    if let Some(members) = value.as_object_mut() {
        members.insert("version".to_owned(), VERSION.into());
    }
    value
}

/// Indented. Control characters and the commands of CI runners are escaped, though JSON would allow them.
pub fn to_text(value: &Value) -> String {
    let text = format!("{value:#}\n").replace("##[", "\\u0023#[").replace("##vso[", "\\u0023#vso[");
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | ' '..='~' => escaped.push(c),
            c if printable(c.encode_utf8(&mut [0; 4])).starts_with(c) => escaped.push(c),
            c => escaped.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
        }
    }
    escaped
}
