//! The project keeps its own promises: layers, and documentation that is made from the code.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::Sandbox;

const LAYERS: [&str; 12] =
    ["text", "syntax", "formats", "checkpoint", "workspace", "rules", "handoff", "ide", "report", "hook", "lsp", "cli"];
const OWNERS: [(&str, &str); 6] = [
    ("ropey", "text"),
    ("tree_sitter", "syntax"),
    ("granit_parser", "syntax"),
    ("tower_lsp_server", "lsp"),
    ("tokio", "lsp"),
    ("clap", "cli"),
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn imports_point_one_way() {
    for (position, layer) in LAYERS.iter().enumerate() {
        for path in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)) {
            let text = fs::read_to_string(&path).unwrap();
            let uses = |name: &str| {
                text.contains(&format!("crate::{name}"))
                    || text.lines().any(|line| line.starts_with("use crate::{") && line.contains(name))
            };
            assert_eq!(LAYERS[position + 1..].iter().find(|later| uses(later)), None, "{path:?}");
            assert_eq!(
                OWNERS.iter().find(|(library, owner)| owner != layer && text.contains(&format!("{library}::"))),
                None,
                "{path:?}"
            );
        }
    }
}

#[test]
fn the_manual_of_rules_is_current() {
    let manual = include_str!("../../docs/rules.md");
    assert!(
        manual.ends_with(&Sandbox::new().run("explain --all").stdout),
        "replace the rules in docs/rules.md with the output of `checkpoint-lsp explain --all`"
    );
}
