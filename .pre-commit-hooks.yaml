- id: checkpoint-lsp
  name: checkpoint-lsp
  description: Check the checkpoint and handoff files that are being committed.
  entry: checkpoint-lsp check --skip-unknown --output-format concise
  language: rust
  types: [text]
  require_serial: true
  verbose: true

- id: checkpoint-lsp-system
  name: checkpoint-lsp
  description: The same, with the checkpoint-lsp that is on PATH.
  entry: checkpoint-lsp check --skip-unknown --output-format concise
  language: system
  types: [text]
  require_serial: true
  verbose: true
