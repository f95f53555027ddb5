//! The keys of a configuration file as it is written, and their JSON schema.

use schemars::transform::RecursiveTransform;
use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use toml::Spanned;

use crate::formats::Role;

/// The settings of checkpoint-lsp. None is needed.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = ".checkpoint-lsp.toml", !default)]
pub struct Written {
    /// The id of the format that `save` writes.
    #[schemars(with = "String", default)]
    pub default_format: Option<Spanned<String>>,
    /// Files and folders to pass over, as patterns of `.gitignore`.
    #[schemars(with = "Vec<String>", default)]
    pub exclude: Vec<Spanned<String>>,
    /// More folders that hold plans.
    #[schemars(with = "Vec<String>", default)]
    pub plan_dirs: Vec<Spanned<String>>,
    /// The folder that holds `context/checkpoints`.
    #[schemars(with = "String", default)]
    pub docs_dir: Option<Spanned<String>>,
    /// Where a project's links may lead. Only for your own config.toml.
    #[schemars(with = "Vec<String>", default)]
    pub trusted_folders: Vec<Spanned<String>>,
    /// Always ask the issue tracker. Only for your own config.toml.
    #[schemars(with = "bool", default)]
    pub tracker: Option<Spanned<bool>>,
    /// Trackers to contact besides those of the remotes. Only for your own config.toml.
    #[schemars(with = "Vec<String>", default)]
    pub tracker_hosts: Vec<Spanned<String>>,
    /// A level for each rule, by its id.
    #[schemars(with = "BTreeMap<String, AnyCase<Setting>>", default)]
    pub rules: BTreeMap<Spanned<String>, AnyCase<Setting>>,
    /// A team's own formats, and more places for the built-in ones.
    #[schemars(default)]
    pub formats: Vec<WrittenFormat>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Setting {
    Off,
    Info,
    Warning,
    Error,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenFormat {
    /// A name of your own, or that of a built-in format.
    #[schemars(with = "String")]
    pub id: Spanned<String>,
    /// Where its files lie, as globs.
    #[schemars(with = "Vec<String>")]
    pub files: Vec<Spanned<String>>,
    /// The file whose headings and fields each of them must have.
    #[schemars(with = "String", default)]
    pub template: Option<Spanned<String>>,
    /// What each of the template's headings is for.
    #[serde(default)]
    pub roles: BTreeMap<String, AnyCase<Role>>,
}

/// One of an enum's names, in any letter case.
pub struct AnyCase<T>(pub T);

impl<'de, T: DeserializeOwned> Deserialize<'de> for AnyCase<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::deserialize(String::deserialize(deserializer)?.to_lowercase().into_deserializer()).map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for AnyCase<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    /// The names for an editor to offer, and a pattern for their other spellings.
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let own = T::json_schema(generator);
        // A variant with a comment is listed by itself.
        let parts = own.get("oneOf").and_then(Value::as_array).into_iter().flatten().chain([own.as_value()]);
        let names = parts
            .flat_map(|part| part.get("enum").and_then(Value::as_array).into_iter().flatten().chain(part.get("const")));
        let names: Vec<&str> = names.filter_map(Value::as_str).collect();
        let in_any_case =
            |name: &&str| name.chars().map(|c| format!("[{c}{}]", c.to_ascii_uppercase())).collect::<String>();
        let pattern = format!("^({})$", names.iter().map(in_any_case).collect::<Vec<_>>().join("|"));
        json_schema!({ "type": "string", "anyOf": [{ "enum": names }, { "pattern": pattern }] })
    }
}

pub fn config_schema() -> Value {
    // TOML has no null, and an absent key needs no default.
    let without_defaults = RecursiveTransform(|schema: &mut Schema| _ = schema.remove("default"));
    SchemaSettings::draft07()
        .with_transform(without_defaults)
        .into_generator()
        .into_root_schema_for::<Written>()
        .to_value()
}
