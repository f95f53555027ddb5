fn main() -> std::process::ExitCode {
    checkpoint_lsp::run()
}
