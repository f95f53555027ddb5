//! Fuzzes the scanner that the `SCANNER` variable names.

#![no_main]

use std::sync::LazyLock;

use checkpoint_lsp::invariants;

static SCANNER: LazyLock<String> = LazyLock::new(|| std::env::var("SCANNER").unwrap_or_default());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes).replace('\0', " ");
    match SCANNER.as_str() {
        "front-matter" => invariants::front_matter(&text),
        "tags" => invariants::tags(&text),
        "inline-spans" => invariants::inline_spans(&text),
        "handoffs" => invariants::handoffs(&text),
        "edits" => invariants::edits(&text),
        "dates" => invariants::dates(&text),
        "framing" => invariants::framing(bytes),
        "logs" => invariants::logs(bytes),
        "migration" => drop(invariants::migration(&text)),
        _ => panic!(
            "set SCANNER to front-matter, tags, inline-spans, dates, handoffs, edits, framing, logs or migration"
        ),
    }
});
