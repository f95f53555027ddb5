//! What all operations share: the spellings of a request's values, and the warnings of a result.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::handoff::{Ports, Project};
use crate::workspace::Error;

/// One text, or a list of them.
pub fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => Ok(vec![text]),
        list => Vec::deserialize(list).map_err(de::Error::custom),
    }
}

/// The same, where a step's number need not be quoted.
pub fn steps<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let quoted = |value: Value| if value.is_u64() { Value::String(value.to_string()) } else { value };
    let value = match Value::deserialize(deserializer)? {
        Value::Array(values) => values.into_iter().map(quoted).collect(),
        one => quoted(one),
    };
    texts(value).map_err(de::Error::custom)
}

/// `true` for all, or ports: one, a list, or text with commas.
pub fn ports<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Ports>, D::Error> {
    let list = match Value::deserialize(deserializer)? {
        Value::Bool(false) => return Ok(None),
        Value::Bool(true) => String::new(),
        other => other.to_string().replace(['[', ']', '"'], ""),
    };
    list.parse().map(Some).map_err(de::Error::custom)
}

/// What did not keep an operation from its result: `problems`, and each program that could not be asked.
pub fn warnings(project: &Project, problems: &[Error]) -> Vec<String> {
    problems
        .iter()
        .map(Error::to_string)
        .chain(project.workspace.take_outward_links())
        .chain(project.evidence.take_failures())
        .collect()
}
