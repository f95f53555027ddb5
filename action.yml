name: checkpoint-lsp
description: Check a repository's checkpoints, and annotate what would mislead the next session
inputs:
  arguments:
    description: More arguments for `checkpoint-lsp check`, such as `--strict --since origin/main`
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      # Outside the checkout, whose rust-toolchain.toml and .cargo/config.toml would apply.
      working-directory: ${{ runner.temp }}
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/checkpoint-lsp"
    - shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        read -ra arguments <<<"${ARGUMENTS//[$'\r\n']/ }"
        "$RUNNER_TEMP/checkpoint-lsp/bin/checkpoint-lsp" check --output-format github "${arguments[@]}"
