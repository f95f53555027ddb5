if vim.g.loaded_checkpoint then
  return
end
vim.g.loaded_checkpoint = true

if vim.fn.has("nvim-0.11") == 0 then
  vim.notify("checkpoint-lsp needs Neovim 0.11 or later", vim.log.levels.WARN)
  return
end

vim.filetype.add({ filename = { [".checkpoint"] = "markdown" } })
vim.lsp.enable("checkpoint")

vim.api.nvim_create_user_command("Checkpoint", function(command)
  require("checkpoint.commands").run(command.args)
end, {
  nargs = "+",
  desc = "Resume, save and look after checkpoints",
  complete = function(begun, line)
    return require("checkpoint.commands").complete(begun, line)
  end,
})
