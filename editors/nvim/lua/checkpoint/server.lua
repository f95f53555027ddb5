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

--- Starts one if no Markdown buffer has done so yet, and makes sure that it knows the text of this one.
---@return vim.lsp.Client?
local function client()
  local config = vim.tbl_extend("force", vim.lsp.config.checkpoint, { root_dir = M.root() })
  local id = vim.fn.executable(config.cmd[1]) == 1 and vim.lsp.start(config, { attach = M.buffer_uri() ~= nil })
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
  local unsaved = vim.tbl_map(function(buffer)
    return vim.uri_from_bufnr(buffer.bufnr)
  end, vim.fn.getbufinfo({ bufmodified = 1 }))
  local argument = vim.tbl_extend("keep", flags, { uri = vim.uri_from_fname(vim.fn.getcwd()), unsaved = unsaved })
  return { command = "checkpoint." .. name, arguments = { argument } }
end

---@param name string
---@param flags table<string, any>
---@param on_result? fun(result: table)
---@param on_error? table<string, fun()> By the error's kind. Any other is shown.
function M.execute(name, flags, on_result, on_error)
  local server = client()
  if not server then
    return
  end
  server:request("workspace/executeCommand", params(name, flags), function(problem, result)
    local handle = problem and type(problem.data) == "table" and (on_error or {})[problem.data.kind]
    if handle then
      handle()
    elseif problem then
      vim.notify("checkpoint-lsp: " .. problem.message, vim.log.levels.ERROR)
    elseif on_result then
      on_result(result)
    end
  end, vim.api.nvim_get_current_buf())
end

--- Waits for the answer, as command-line completion must. Empty if there is none.
---@param name string
---@param flags table<string, any>
---@return table
function M.ask(name, flags)
  local server = client()
  local request, buffer = params(name, flags), vim.api.nvim_get_current_buf()
  local reply = server and server:request_sync("workspace/executeCommand", request, TIMEOUT_MS, buffer)
  return reply and reply.result or {}
end

--- Other JSON, YAML and text is large and none of our business. The server decides on the rest.
---@param buffer integer
---@return boolean
function M.may_be_checkpoint(buffer)
  local name, filetype = vim.api.nvim_buf_get_name(buffer):lower(), vim.bo[buffer].filetype
  local is_named_so = name:find("hando[fv]") ~= nil or name:find("progress[^/]*%.txt$") ~= nil
  local is_read = filetype == "markdown" or (is_named_so and vim.list_contains({ "text", "json", "yaml" }, filetype))
  return is_read and vim.bo[buffer].buftype == "" and name ~= ""
end

---@return string?
function M.buffer_uri()
  return M.may_be_checkpoint(0) and vim.uri_from_bufnr(0) or nil
end

--- The checkpoint in front of the user, in its own buffer or as the Resume page.
---@return string?
function M.subject_uri()
  return vim.b.checkpoint_uri or M.buffer_uri()
end

--- :checktime misses a write that falls in the same tick of the clock as Neovim's own.
---@param result table
function M.reload(result)
  local path = type(result.path) == "string" and vim.uv.fs_realpath(result.path)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local is_clean = vim.api.nvim_buf_is_loaded(buffer) and not vim.bo[buffer].modified
    if path and is_clean and vim.uv.fs_realpath(vim.api.nvim_buf_get_name(buffer)) == path then
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd("silent edit")
      end)
    end
  end
  vim.api.nvim_exec_autocmds("User", { pattern = "CheckpointWritten" })
end

--- Depending on the version, Neovim decodes a JSON null as nil or as vim.NIL.
---@param value any
---@return string?
function M.text(value)
  return type(value) == "string" and value or nil
end

---@param time any
---@return string
function M.minute(time)
  return ((M.text(time) or ""):sub(1, 16):gsub("T", " "))
end

return M
