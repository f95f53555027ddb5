//! A command's one argument: the command line's flags as keys.

use std::collections::HashMap;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::formats::Role;
use crate::handoff::{Content, Ports, Project};
use crate::workspace::{Error, Result, absolute};

/// Keys are kept in lower case without `-` and `_`, so that each spelling of `all-projects` is understood.
pub struct Arguments(HashMap<String, Value>);

impl Arguments {
    pub fn new(arguments: Vec<Value>) -> Result<Self> {
        match arguments.into_iter().next().unwrap_or_default() {
            Value::Object(members) => Ok(Self(
                members.into_iter().map(|(key, value)| (key.replace(['-', '_'], "").to_lowercase(), value)).collect(),
            )),
            // Lua cannot tell an empty table from an empty list.
            empty if empty.is_null() || empty.as_array().is_some_and(Vec::is_empty) => Ok(Self(HashMap::new())),
            _ => Err(Error::Refused("a command takes no argument, or one object".into())),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        serde_json::from_value(self.0.get(key).cloned().unwrap_or_default())
            .map_err(|error| Error::Refused(format!("the argument `{key}` is wrong: {error}")))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.get(key)
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        Ok(self.get(key)?.unwrap_or(false))
    }

    /// One text, or a list of them.
    pub fn texts(&self, key: &str) -> Result<Vec<String>> {
        self.text(key).map(Vec::from_iter).or_else(|_| self.get(key).map(Option::unwrap_or_default))
    }

    /// `true` for all, or ports: one, a list, or text with commas.
    pub fn ports(&self, key: &str) -> Result<Option<Ports>> {
        let list = match self.0.get(key) {
            None | Some(Value::Null | Value::Bool(false)) => return Ok(None),
            Some(Value::Bool(true)) => String::new(),
            Some(other) => other.to_string().replace(['[', ']', '"'], ""),
        };
        list.parse().map(Some).map_err(Error::Refused)
    }

    pub fn content(&self, project: &Project) -> Result<Content> {
        let mut values = Vec::new();
        for (key, role) in Role::GIVEN {
            values.extend(self.texts(key)?.into_iter().map(|value| (role, value)));
        }
        let read = |path: String| {
            project
                .workspace
                .read_within(&project.root, &absolute(&project.root, Path::new(&path)))
                .map(|(text, _)| text)
        };
        Ok(Content { values, resolve: self.texts("resolve")?, markdown: self.text("from")?.map(read).transpose()? })
    }
}
