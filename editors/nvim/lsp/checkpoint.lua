local server = require("checkpoint.server")

--- Lenses and code actions get the same prompts as `:Checkpoint`.
---@param name "resume"|"save"
---@return fun(command: lsp.Command)
local function handler(name)
  return function(command)
    require("checkpoint.commands")[name](command.arguments[1])
  end
end

---@type vim.lsp.Config
return {
  cmd = { server.binary() or "checkpoint-lsp", "server" },
  filetypes = { "markdown" },
  -- The server finds each file's own root. This one is the project that a briefing is about.
  root_dir = function(_, on_dir)
    on_dir(server.root())
  end,
  commands = { ["checkpoint.resume"] = handler("resume"), ["checkpoint.save"] = handler("save") },
}
