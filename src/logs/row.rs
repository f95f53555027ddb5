//! A JSON object of which only the members that are asked for are decoded. Most of a log is of no interest.

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

const SHORT_BYTES: usize = 4096;

/// Whatever is absent, or of another type than expected, reads as empty.
#[derive(Default, Deserialize)]
pub struct Row<'a>(#[serde(borrow)] HashMap<&'a str, &'a RawValue>);

impl<'a> Row<'a> {
    pub fn parse(json: &'a str) -> Self {
        serde_json::from_str(json).unwrap_or_default()
    }

    pub fn value<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|value| !["null", "false"].contains(&value.get()))
    }

    /// For a name, such as a row's type.
    pub fn word(&self, key: &str) -> &'a str {
        self.value(key).unwrap_or_default()
    }

    pub fn text(&self, key: &str) -> String {
        self.value(key).unwrap_or_default()
    }

    pub fn object(&self, key: &str) -> Self {
        self.value(key).unwrap_or_default()
    }

    pub fn objects(&self, key: &str) -> Vec<Self> {
        let members: Vec<&RawValue> = self.value(key).unwrap_or_default();
        members.into_iter().map(|member| Self::parse(member.get())).collect()
    }

    /// Nothing for a long one, such as a file that was read, which would take most of the time.
    pub fn short_content(&self, key: &str) -> String {
        if self.0.get(key).is_some_and(|value| value.get().len() < SHORT_BYTES) {
            self.content(key)
        } else {
            String::new()
        }
    }

    /// A text, or the texts of a list of parts. Reasoning is left out.
    pub fn content(&self, key: &str) -> String {
        self.value(key).unwrap_or_else(|| {
            let parts = self.objects(key).into_iter().filter(|part| part.has("text") && !part.has("thought"));
            parts.map(|part| part.text("text")).collect::<Vec<_>>().join("\n")
        })
    }
}
