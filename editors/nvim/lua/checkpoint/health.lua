local M = {}

function M.check()
  vim.health.start("checkpoint-lsp")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  local binary = require("checkpoint.server").binary()
  if not binary then
    return vim.health.error("The server was not found", {
      "Run `cargo install --locked --path .` in the repository,",
      "or set vim.g.checkpoint_lsp_path to the binary.",
    })
  end
  vim.health.ok(("%s (%s)"):format(vim.trim(vim.fn.system({ binary, "--version" })), vim.fn.exepath(binary)))

  local listed = vim.system({ binary, "list", "--json" }):wait()
  if listed.code == 0 then
    vim.health.ok(("Checkpoints in this project: %d"):format(#vim.json.decode(listed.stdout).checkpoints))
  else
    vim.health.error(vim.trim(listed.stderr))
  end
  if vim.fn.executable("git") == 0 then
    vim.health.warn("git was not found, so resume cannot tell commits or a change of branch")
  end
end

return M
