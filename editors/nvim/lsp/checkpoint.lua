local server = require("checkpoint.server")

--- Lenses and code actions get the same prompts as `:Checkpoint`.
---@param name "resume"|"save"
---@return fun(command: lsp.Command)
local function handler(name)
  return function(command)
    require("checkpoint.commands")[name](command.arguments[1])
  end
end

--- Turns on the hints, in checkpoints only: the switch is for all servers of a buffer.
---@param client vim.lsp.Client
---@param buffer integer
local function show_hints(client, buffer)
  if vim.g.checkpoint_lsp_hints == false then
    return
  end
  local request = { command = "checkpoint.identify", arguments = { { uri = vim.uri_from_bufnr(buffer) } } }
  client:request("workspace/executeCommand", request, function(_, result)
    if result and type(result.checkpoint) == "table" and vim.api.nvim_buf_is_valid(buffer) then
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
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
  on_attach = show_hints,
  commands = {
    ["checkpoint.resume"] = handler("resume"),
    ["checkpoint.save"] = handler("save"),
    ["editor.action.triggerSuggest"] = function()
      vim.schedule(vim.lsp.completion.get)
    end,
  },
}
