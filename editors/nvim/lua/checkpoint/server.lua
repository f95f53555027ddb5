--- Finds the server, and sends it commands.
local M = {}

local TIMEOUT_MS = 5000

--- The configured binary, else the one on PATH, else one built in the repository that holds this plugin.
---@return string?
function M.binary()
  local here = vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2)) or ""
  local built = vim.fs.joinpath(vim.fn.fnamemodify(here, ":h:h:h:h:h"), "target/release/checkpoint-lsp")
  local candidates = vim.g.checkpoint_lsp_path and { vim.fs.normalize(vim.g.checkpoint_lsp_path) }
    or { "checkpoint-lsp", built }
  return vim.iter(candidates):find(function(candidate)
    return vim.fn.executable(candidate) == 1
  end)
end

---@return string
function M.root()
  return vim.fs.root(vim.fn.getcwd(), ".git") or vim.fn.getcwd()
end

--- Starts one if no Markdown buffer has done so yet.
---@return vim.lsp.Client?
local function client()
  local config = vim.tbl_extend("force", vim.lsp.config.checkpoint, { root_dir = M.root() })
  local id = vim.fn.executable(config.cmd[1]) == 1 and vim.lsp.start(config, { attach = false })
  local started = id and vim.lsp.get_client_by_id(id)
  if started and vim.wait(TIMEOUT_MS, function()
    return started.initialized
  end) then
    return started
  end
  vim.notify("The checkpoint-lsp server did not start; see :checkhealth checkpoint", vim.log.levels.ERROR)
end

---@param name string
---@param flags table<string, any>
---@return lsp.ExecuteCommandParams
local function params(name, flags)
  local argument = vim.tbl_extend("keep", flags, { uri = vim.uri_from_fname(vim.fn.getcwd()) })
  return { command = "checkpoint." .. name, arguments = { argument } }
end

---@param name string
---@param flags table<string, any>
---@param on_result? fun(result: table)
function M.execute(name, flags, on_result)
  local server = client()
  if not server then
    return
  end
  server:request("workspace/executeCommand", params(name, flags), function(problem, result)
    -- The server writes files itself.
    vim.cmd("silent! checktime")
    if problem then
      vim.notify("checkpoint-lsp: " .. problem.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result)
    end
  end)
end

--- Waits for the answer, as command-line completion must.
---@return table[]
function M.checkpoints()
  local server = client()
  local reply = server and server:request_sync("workspace/executeCommand", params("list", { show = false }), TIMEOUT_MS)
  return reply and reply.result and reply.result.checkpoints or {}
end

return M
