//! The project keeps its own promises: layers, and documentation that is made from the code.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{NOTHING, Sandbox};

const LAYERS: [&str; 18] = [
    "text",
    "lexicon",
    "syntax",
    "formats",
    "checkpoint",
    "external",
    "workspace",
    "logs",
    "evidence",
    "rules",
    "handoff",
    "ide",
    "app",
    "report",
    "agents",
    "mcp",
    "lsp",
    "cli",
];
const OWNERS: [(&str, &str); 6] = [
    ("ropey", "text"),
    ("tree_sitter", "syntax"),
    ("granit_parser", "syntax"),
    ("tower_lsp_server", "lsp"),
    ("rmcp", "mcp"),
    ("clap", "cli"),
];

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension().is_some_and(|extension| extension == "toml") => Vec::new(),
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
fn every_module_is_a_layer() {
    let declared =
        include_str!("../../src/lib.rs").lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'));
    assert_eq!(declared.collect::<Vec<_>>(), LAYERS);
}

#[test]
fn the_files_of_a_layer_import_each_other_in_no_circle() {
    for layer in LAYERS {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer);
        let name = |path: &Path| path.file_stem().unwrap().to_str().unwrap().to_owned();
        let files = sources(&folder).into_iter().filter(|path| name(path) != "mod");
        let mut left: Vec<(PathBuf, String)> =
            files.map(|path| (path.clone(), fs::read_to_string(&path).unwrap())).collect();
        // A file in the same folder is reached through `super`, and one in another by its whole path.
        let imports = |own: &Path, text: &str, other: &Path| {
            let room = name(other.parent().unwrap());
            let is_beside = own.parent() == other.parent();
            let opening = if is_beside { "use super::".to_owned() } else { format!("use crate::{layer}::{room}::") };
            let mut lines = text.lines().filter(|line| line.starts_with(&opening));
            lines.any(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name(other)))
        };
        while let Some(free) =
            left.iter().position(|(own, text)| left.iter().all(|(other, _)| other == own || !imports(own, text, other)))
        {
            left.remove(free);
        }
        assert_eq!(left.iter().map(|(path, _)| name(path)).collect::<Vec<_>>(), NOTHING, "in {layer}");
    }
}

#[test]
fn the_manual_of_rules_is_current() {
    let manual = include_str!("../../docs/rules.md");
    let generated = manual.split_at(manual.find("## old-schema").unwrap()).1;
    assert!(
        generated == Sandbox::new().run("explain --all").exits(0).stdout,
        "replace the rules in docs/rules.md with the output of `checkpoint-lsp explain --all`"
    );
}

#[test]
fn the_schema_of_the_configuration_is_current_and_its_values_match_in_any_case() {
    let configuration = "default-format = 'Context'\n[rules]\nTBD = 'OFF'\n[[formats]]\nid = 'shift'\nfiles = ['a/*.md']\ntemplate = 't.md'\nroles = { Soon = 'Next' }\n";
    let sandbox = Sandbox::new().with(".checkpoint-lsp.toml", configuration).with("t.md", "# Shift\n\n## Soon\n");
    let schema = sandbox.run("schema").exits(0).stdout;
    assert!(schema == include_str!("../../checkpoint-lsp.schema.json"), "refresh it from `checkpoint-lsp schema`");
    sandbox.run("save --goal TBD --state Runs --next Ship").exits(0).says("context").never_says("[tbd]");
}
