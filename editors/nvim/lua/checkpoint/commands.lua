--- `:Checkpoint` and its subcommands.
local arguments = require("checkpoint.arguments")
local server = require("checkpoint.server")

local M = {}

--- Depending on the version, Neovim decodes a JSON null as nil or as vim.NIL.
---@param value any
---@return string?
local function text(value)
  return type(value) == "string" and value or nil
end

---@param entry table
---@return string
local function describe(entry)
  local updated = (text(entry.updated) or ""):sub(1, 16):gsub("T", " ")
  return ("%s  %s  %s"):format(updated, entry.format, text(entry.goal) or entry.name)
end

---@param title string
---@param items vim.quickfix.entry[]
local function to_quickfix(title, items)
  vim.fn.setqflist({}, " ", { title = title, items = items })
  if #items == 0 then
    vim.notify(title .. ": none")
  else
    vim.cmd("botright copen")
  end
end

---@param flags table<string, any>
---@param more table<string, any>
---@return table<string, any>
local function with(flags, more)
  return vim.tbl_extend("force", flags, more)
end

---@return string?
local function buffer_uri()
  return vim.bo.buftype == "" and vim.bo.filetype == "markdown" and vim.uri_from_bufnr(0) or nil
end

---@param flags table<string, any>
function M.resume(flags)
  -- With this decision the server tells what it would pick, and changes nothing.
  server.execute("resume", with(flags, { decision = "ignore", show = false }), function(found)
    if found.status == "ambiguous" and not flags.discard then
      vim.ui.select(found.candidates, { prompt = "Resume which checkpoint?", format_item = describe }, function(entry)
        if entry then
          M.resume(with(flags, { name = entry.path }))
        end
      end)
    elseif found.status == "stale" and not flags.discard then
      vim.ui.select({ "No", "Yes" }, { prompt = "This briefing is over two days old. Resume it?" }, function(answer)
        if answer == "Yes" then
          M.resume(with(flags, { yes = true }))
        end
      end)
    else
      server.execute("resume", with(flags, { decision = flags.discard and "discard" or "resume" }))
    end
  end)
end

---@param flags table<string, any>
function M.save(flags)
  local name = vim.api.nvim_buf_get_name(0)
  local is_checkpoint = name:match("/%.checkpoint$") or name:match("/briefing%.md$") or name:match("/checkpoints/")
  -- Neovim objects to a file that appears behind its back.
  if is_checkpoint and vim.bo.modified and not vim.uv.fs_stat(name) then
    vim.cmd("silent write ++p")
  end
  local path = vim.uv.fs_realpath(name)
  -- A written buffer follows the disk; a modified one would be asked which of the two to keep.
  if vim.bo.modified and vim.iter(server.checkpoints()):any(function(entry)
    return entry.path == path
  end) then
    vim.cmd("silent update")
  end
  local buffer = vim.api.nvim_get_current_buf()
  server.execute("save", with({ uri = buffer_uri() }, flags), function(saved)
    -- :checktime misses a write that falls in the same tick of the clock as Neovim's own.
    if saved.path == path and vim.api.nvim_buf_is_loaded(buffer) and not vim.bo[buffer].modified then
      vim.api.nvim_buf_call(buffer, function()
        vim.cmd("silent edit")
      end)
    end
  end)
end

local SUBCOMMANDS = {
  resume = function(words, flags)
    M.resume(with(flags, { name = words[1], message = words[2] and table.concat(words, " ", 2) }))
  end,
  save = function(words, flags)
    M.save(with(flags, { topic = words[1] and table.concat(words, " ") }))
  end,
  migrate = function(words, flags)
    server.execute("migrate", with(flags, { uri = buffer_uri(), path = words[1] and vim.fs.abspath(words[1]) }))
  end,
  list = function(words, flags)
    server.execute("list", with(flags, { words = words, show = false }), function(result)
      to_quickfix("Checkpoints", vim.tbl_map(function(entry)
        return { filename = entry.path, lnum = 1, text = describe(entry) }
      end, result.checkpoints))
    end)
  end,
  search = function(words, flags)
    server.execute("search", with(flags, { text = table.concat(words, " "), show = false }), function(result)
      to_quickfix("Checkpoint matches", vim.tbl_map(function(match)
        return { filename = match.path, lnum = match.line, text = match.text }
      end, result.matches))
    end)
  end,
}

---@param line string What follows `:Checkpoint`.
function M.run(line)
  local call, problem = arguments.parse(line)
  if call then
    SUBCOMMANDS[call.subcommand](call.words, call.flags)
  else
    vim.notify(problem or "", vim.log.levels.ERROR)
  end
end

---@param begun string
---@param line string
---@return string[]
function M.complete(begun, line)
  local subcommand = line:match("^%s*%S+%s+(%S+)%s")
  local offers = vim.tbl_keys(SUBCOMMANDS)
  if vim.startswith(begun, "--format=") then
    offers = { "--format=session", "--format=briefing", "--format=timestamped", "--format=context" }
  elseif subcommand == "resume" and not vim.startswith(begun, "-") then
    offers = vim.tbl_map(function(entry)
      return entry.name
    end, server.checkpoints())
  elseif subcommand then
    offers = arguments.flags_of(subcommand)
  else
    table.sort(offers)
  end
  return vim.tbl_filter(function(offer)
    -- Names begin with their date, so any part of one will do.
    return subcommand and offer:find(begun, 1, true) ~= nil or vim.startswith(offer, begun)
  end, offers)
end

return M
