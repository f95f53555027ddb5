//! Messages in and out, repaired where the protocol library would drop them.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Mutex;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Request, Response};
use tower_lsp_server::ls_types::MessageType;

use super::framing::{Frame, MAX_MESSAGE_BYTES};
use crate::text::locked;

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const NOT_IN_A_URI: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b']')
    .add(b'\\')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub enum Message {
    Request(Request),
    Response(Response),
    /// What to send back.
    Malformed(Vec<Value>),
}

#[derive(Default)]
pub struct Transport {
    /// For each URI that had to be encoded, how the client spells it.
    spellings: Mutex<HashMap<String, String>>,
}

pub fn error_response(id: Value, code: i64, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}

pub fn notification(method: &str, params: impl Serialize) -> Value {
    json!({ "jsonrpc": "2.0", "method": method, "params": params })
}

fn message(method: &str, kind: MessageType, text: &str) -> Value {
    notification(
        method,
        json!({ "type": kind, "message": format!("checkpoint-lsp: {}", super::convert::message_text(text)) }),
    )
}

pub fn shown_message(kind: MessageType, text: &str) -> Value {
    message("window/showMessage", kind, text)
}

pub fn logged_message(text: &str) -> Value {
    message("window/logMessage", MessageType::INFO, text)
}

fn for_each_uri(value: &mut Value, change: &mut impl FnMut(&mut String)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| for_each_uri(item, change)),
        Value::Object(members) => {
            for (key, member) in members {
                match member {
                    Value::String(uri) if key == "uri" || key == "rootUri" => change(uri),
                    // A workspace edit has URIs as its keys.
                    Value::Object(changes) if key == "changes" => {
                        *changes = std::mem::take(changes)
                            .into_iter()
                            .map(|(mut uri, edits)| {
                                change(&mut uri);
                                (uri, edits)
                            })
                            .collect();
                    }
                    _ => for_each_uri(member, change),
                }
            }
        }
        _ => {}
    }
}

/// Some editors send a raw space, bracket, accent or percent sign.
fn encoded(uri: &str) -> String {
    let mut parts = uri.split('%').map(|part| utf8_percent_encode(part, NOT_IN_A_URI).to_string());
    let first = parts.next().unwrap_or_default();
    parts.fold(first, |uri, part| {
        uri + if part.len() >= 2 && part.bytes().take(2).all(|byte| byte.is_ascii_hexdigit()) { "%" } else { "%25" }
            + &part
    })
}

/// JavaScript strings can hold half a character, which JSON parsers here refuse. U+FFFD has the same width.
fn without_lone_surrogates(json: &str) -> String {
    let surrogate = |text: &str| {
        u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok().filter(|unit| (0xd800..0xe000).contains(unit))
    };
    let (mut repaired, mut rest) = (String::with_capacity(json.len()), json);
    while let Some((before, escape)) = rest.find('\\').map(|start| rest.split_at(start)) {
        let is_pair = surrogate(escape).is_some_and(|high| high < 0xdc00)
            && escape.get(6..).and_then(surrogate).is_some_and(|low| low >= 0xdc00);
        let length = if is_pair {
            12
        } else if surrogate(escape).is_some() {
            6
        } else {
            escape.ceil_char_boundary(2)
        };
        let (sequence, after) = escape.split_at(length);
        repaired.extend([before, if length == 6 { "\\ufffd" } else { sequence }]);
        rest = after;
    }
    repaired + rest
}

impl Transport {
    pub fn read(&self, frame: Frame) -> Message {
        let refuse = |id: Value, code: i64, cause: &str| Message::Malformed(vec![error_response(id, code, cause)]);
        let body = match frame {
            Frame::Body(body) => body,
            Frame::BadLength => return refuse(Value::Null, PARSE_ERROR, "Content-Length is not a number"),
            Frame::TooLarge => {
                let cause = format!(
                    "a message over the limit of {} MiB was dropped; checkpoints are at most 4 MiB",
                    MAX_MESSAGE_BYTES >> 20
                );
                return Message::Malformed(vec![
                    error_response(Value::Null, INVALID_REQUEST, &cause),
                    shown_message(MessageType::ERROR, &cause),
                ]);
            }
        };
        let mut value: Value = match serde_json::from_slice(&body)
            .or_else(|_| serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(&body))))
        {
            Ok(value) => value,
            Err(error) => return refuse(Value::Null, PARSE_ERROR, &format!("the message is not JSON: {error}")),
        };
        for_each_uri(&mut value, &mut |uri| {
            let valid = encoded(uri);
            if valid != *uri {
                locked(&self.spellings).insert(valid.clone(), std::mem::replace(uri, valid));
            }
        });
        if let Some(members) = value.as_object_mut().filter(|members| members.get("params").is_some_and(Value::is_null))
        {
            members.remove("params");
        }
        let id = value.get("id").filter(|id| id.is_string() || id.is_number()).cloned().unwrap_or_default();
        let message = match value.get("method") {
            Some(_) => serde_json::from_value(value).map(Message::Request),
            None => serde_json::from_value(value).map(Message::Response),
        };
        message.unwrap_or_else(|error| refuse(id, INVALID_REQUEST, &format!("the message is not JSON-RPC: {error}")))
    }

    /// A client that has stopped listening closes its end of stdin too, which ends the server.
    pub fn send(&self, message: &impl Serialize) {
        let spellings = locked(&self.spellings);
        let body = match spellings.is_empty() {
            true => serde_json::to_vec(message),
            false => serde_json::to_value(message).and_then(|mut value| {
                for_each_uri(&mut value, &mut |uri| {
                    spellings.get(uri).into_iter().for_each(|spelling| uri.clone_from(spelling))
                });
                serde_json::to_vec(&value)
            }),
        };
        drop(spellings);
        let Ok(body) = body else { return };
        let mut stdout = io::stdout().lock();
        _ = stdout
            .write_all(&[format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat())
            .and_then(|()| stdout.flush());
    }
}
