local server = require("checkpoint.server")

--- Lenses and code actions get the same prompts as `:Checkpoint`.
---@param name "resume"|"save"
---@return fun(command: lsp.Command)
local function handler(name)
  return function(command)
    require("checkpoint.commands")[name](command.arguments[1])
  end
end

--- `LATEST.md` may stand for another file at any moment, so text is never typed into it.
---@param buffer integer
---@param path string
local function open_behind_latest(buffer, path)
  local is_latest = vim.fs.basename(vim.api.nvim_buf_get_name(buffer)) == "LATEST.md"
  if not is_latest or vim.fs.basename(path) == "LATEST.md" or vim.bo[buffer].modified then
    return
  elseif vim.api.nvim_get_current_buf() == buffer and not vim.wo.diff and #vim.fn.win_findbuf(buffer) == 1 then
    local view = vim.fn.winsaveview()
    -- Neovim takes a link and its target for one buffer, so the link's has to go first.
    vim.cmd.enew()
    vim.api.nvim_buf_delete(buffer, {})
    vim.cmd.edit(vim.fn.fnameescape(path))
    vim.fn.winrestview(view)
  end
end

--- Turns on the hints, in checkpoints only: the switch is for all servers of a buffer.
---@param client vim.lsp.Client
---@param buffer integer
local function on_attach(client, buffer)
  local request = { command = "checkpoint.identify", arguments = { { uri = vim.uri_from_bufnr(buffer) } } }
  client:request("workspace/executeCommand", request, function(_, result)
    if result and type(result.checkpoint) == "table" and vim.api.nvim_buf_is_valid(buffer) then
      if vim.g.checkpoint_lsp_hints ~= false then
        vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
      end
      open_behind_latest(buffer, result.checkpoint.path)
    end
  end, buffer)
end

---@type vim.lsp.Config
return {
  cmd = { server.binary() or "checkpoint-lsp", "server" },
  filetypes = { "markdown", "text", "json", "yaml" },
  -- The server finds each file's own root. This one is the project that a briefing is about.
  root_dir = function(buffer, on_dir)
    if server.may_be_checkpoint(buffer) then
      on_dir(server.root())
    end
  end,
  -- Here a question interrupts, so the server is to ask none that it need not.
  init_options = { buttons = false, triggerSuggest = true },
  on_attach = on_attach,
  commands = {
    ["checkpoint.resume"] = handler("resume"),
    ["checkpoint.save"] = handler("save"),
    ["editor.action.triggerSuggest"] = function()
      vim.schedule(vim.lsp.completion.get)
    end,
  },
}
