//! A command's one argument: the command line's flags as keys.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::workspace::{Error, Result};

/// Keys are kept in lower case without `-` and `_`, so that each spelling of `all-projects` is understood.
pub struct Arguments(Map<String, Value>);

fn wrong(key: &str, error: impl std::fmt::Display) -> Error {
    Error::Refused(format!("the argument `{key}` is wrong: {error}"))
}

impl Arguments {
    pub fn new(arguments: Vec<Value>) -> Result<Self> {
        match arguments.into_iter().next().unwrap_or_default() {
            Value::Object(members) => {
                let given = members.into_iter().filter(|(_, value)| !value.is_null());
                Ok(Self(given.map(|(key, value)| (key.replace(['-', '_'], "").to_lowercase(), value)).collect()))
            }
            // Lua cannot tell an empty table from an empty list.
            empty if empty.is_null() || empty.as_array().is_some_and(Vec::is_empty) => Ok(Self(Map::new())),
            _ => Err(Error::Refused("a command takes no argument, or one object".into())),
        }
    }

    /// For a key that is the editor's own, and no part of the request.
    pub fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        serde_json::from_value(self.0.remove(key).unwrap_or_default()).map_err(|error| wrong(key, error))
    }

    /// Takes `key` only if its value is a `T`.
    pub fn take_if_valid<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let value = serde_json::from_value(self.0.get(key)?.clone()).ok()?;
        self.0.remove(key);
        Some(value)
    }

    /// Also gives a warning for each key that the request does not have.
    pub fn into_request<T: DeserializeOwned>(self) -> Result<(T, Vec<String>)> {
        let mut warnings = Vec::new();
        for (key, value) in &self.0 {
            // Each by itself, so that an error can name its key.
            let alone = Value::Object(Map::from_iter([(key.clone(), value.clone())]));
            let unknown =
                |_: serde_ignored::Path| warnings.push(format!("the argument `{key}` is unknown, and was ignored"));
            serde_ignored::deserialize::<_, _, T>(alone, unknown).map_err(|error| wrong(key, error))?;
        }
        let request = serde_json::from_value(Value::Object(self.0));
        Ok((request.map_err(|error| Error::Refused(format!("the arguments are wrong: {error}")))?, warnings))
    }
}
