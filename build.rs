//! Lists the language files, so that adding a language is adding its file.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    const FOLDER: &str = "src/lexicon/languages";
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut names = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| name.ends_with(".toml"));
    // English first: where a file has two names for one role, the earlier one is the more telling.
    names.sort_by_key(|name| (name != "en.toml", name.clone()));
    let row = |name: &String| format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{FOLDER}/{name}")),"#);
    let list = format!("&[{}]", names.iter().map(row).collect::<String>());
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("languages.rs"), list)
}
