//! Compiles the language files into tables, so that adding a language is adding its file, and no start must parse one.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

use toml::{Table, Value};

const FOLDER: &str = "src/lexicon/languages";

/// `NextHeading` of `next-heading`.
fn variant(key: &str) -> String {
    let capitalised = |word: &str| word.split_at_checked(1).map(|(first, rest)| first.to_uppercase() + rest);
    key.split('-').filter_map(capitalised).collect()
}

fn texts(list: Option<&Value>) -> Result<Vec<String>, String> {
    let members = list.and_then(Value::as_array).ok_or("a list is missing")?;
    let text = |member: &Value| member.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    members.iter().map(|member| text(member).ok_or_else(|| format!("{member:?} is no word"))).collect()
}

fn phrase(table: &Value) -> Result<String, String> {
    let text = |key: &str| table.get(key).and_then(Value::as_str).ok_or_else(|| format!("a phrase has no `{key}`"));
    let (harm, expression) = (variant(text("harm")?), text("expression")?);
    let (triggers, companions) = (texts(table.get("triggers"))?, texts(table.get("companions"))?);
    Ok(format!(
        "HarmfulPhrase {{ harm: Harm::{harm}, triggers: &{triggers:?}, companions: &{companions:?}, expression: {expression:?} }},"
    ))
}

#[derive(Default)]
struct Tables {
    words: BTreeMap<String, Vec<String>>,
    phrases: String,
}

impl Tables {
    fn add(&mut self, path: &Path) -> Result<(), Box<dyn Error>> {
        for (key, value) in fs::read_to_string(path)?.parse::<Table>()? {
            match (key.as_str(), value) {
                ("words", Value::Table(concepts)) => {
                    for (concept, list) in concepts {
                        self.words.entry(variant(&concept)).or_default().extend(texts(Some(&list))?);
                    }
                }
                ("harmful-phrases", Value::Array(list)) => {
                    self.phrases += &list.iter().map(phrase).collect::<Result<String, _>>()?;
                }
                _ => return Err(format!("`{key}` is unknown").into()),
            }
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut paths = fs::read_dir(FOLDER)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, std::io::Error>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    // English first: where a file has two names for one role, the earlier one is the more telling.
    paths.sort_by_key(|path| (!path.ends_with("en.toml"), path.clone()));
    let mut tables = Tables::default();
    for path in &paths {
        tables.add(path).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    // The compiler then refuses a key that is no concept, and a concept without words.
    let arms: String =
        tables.words.iter().map(|(concept, words)| format!("Concept::{concept} => &{words:?},\n")).collect();
    let code = format!(
        "fn words_of(concept: Concept) -> &'static [&'static str] {{ match concept {{ {arms} }} }}\n\
        pub const HARMFUL_PHRASES: &[HarmfulPhrase] = &[{}];\n",
        tables.phrases
    );
    Ok(fs::write(Path::new(&env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?).join("languages.rs"), code)?)
}
