--- `:Checkpoint` and its subcommands.
local arguments = require("checkpoint.arguments")
local page = require("checkpoint.page")
local server = require("checkpoint.server")
local writing = require("checkpoint.writing")

local M = {}

---@param entry table
---@return string
local function describe(entry)
  return ("%s  %s  %s"):format(server.minute(entry.updated), entry.format, server.text(entry.goal) or entry.name)
end

---@param title string
---@param items vim.quickfix.entry[]
---@param why_none? string|false
local function to_quickfix(title, items, why_none)
  vim.fn.setqflist({}, " ", { title = title, items = items })
  if #items == 0 then
    vim.notify(title .. ": none" .. (why_none and "; " .. why_none or ""))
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
    elseif found.status == "deprecated_schema" then
      -- The server offers the migration.
      writing.execute_and_write_migration("resume", flags, function()
        if server.ask("current", { uri = flags.uri }).status ~= "deprecated_schema" then
          M.resume(flags)
        end
      end)
    elseif found.status == "ignore" and not flags.discard then
      server.execute("resume", with(flags, { decision = "resume", show = false, page = true }), function(result)
        page.show(result, flags.uri)
      end)
    elseif found.status == "absent" and #(found.unsaved_sessions or {}) > 0 and not flags.name then
      vim.notify("There is no checkpoint, but an agent's session left work unsaved; see :Checkpoint recover")
    else
      server.execute("resume", with(flags, { decision = flags.discard and "discard" or "resume" }))
    end
  end)
end

M.save = writing.save

---@param flags table<string, any>
function M.recover(flags)
  server.execute("recover", flags, function(result)
    if flags.list and #result.sessions > 0 then
      local function describe_session(session)
        local state = session.saved and "saved" or "unsaved"
        local request = server.text(session.request) or session.id
        return ("%s  %s  %s  %s"):format(server.minute(session.last_active), session.agent, state, request)
      end
      vim.ui.select(result.sessions, { prompt = "Recover which?", format_item = describe_session }, function(one)
        if one then
          M.recover({ uri = flags.uri, id = one.id })
        end
      end)
    elseif result.status == "absent" then
      vim.notify(vim.trim(result.text))
    elseif flags.save then
      server.reload(result)
    else
      page.show_digest(result.text)
      vim.notify((":Checkpoint recover %s --save keeps it as a checkpoint"):format(result.session.id))
    end
  end)
end

---@param words string[]
---@return string?
local function path_in(words)
  return words[1] and vim.fs.abspath(words[1])
end

---@param words string[]
---@return string
local function place_in(words)
  local place = words[1] or "origin"
  return vim.startswith(place, "~") and vim.fs.abspath(place) or place
end

--- Git sees only the disk, so typed text would stay behind, or stand against what arrives.
---@param name "push"|"pull"
---@param flags table<string, any>
local function carry(name, flags)
  local unsaved = vim.iter(vim.fn.getbufinfo({ bufmodified = 1 })):find(function(buffer)
    return buffer.name ~= "" and vim.bo[buffer.bufnr].buftype == ""
  end)
  if unsaved then
    vim.notify(("Write or revert %s first"):format(unsaved.name), vim.log.levels.ERROR)
    return
  end
  server.execute(name, flags, function(result)
    if result.status == "pulled" then
      server.reload(result)
      vim.cmd("checktime")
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
  new = function(words, flags)
    writing.new(with(flags, { topic = words[1] and table.concat(words, " ") }))
  end,
  close = function(words, flags)
    writing.close(with(flags, { name = words[1] }))
  end,
  convert = function(words, flags)
    writing.convert(with(flags, { path = path_in(words) }))
  end,
  restore = function(words, flags)
    writing.restore(with(flags, { path = path_in(words) }))
  end,
  recover = function(words, flags)
    M.recover(with(flags, { id = words[1] }))
  end,
  push = function(words, flags)
    carry("push", with(flags, { uri = server.subject_uri(), destination = place_in(words), name = words[2] }))
  end,
  pull = function(words, flags)
    carry("pull", with(flags, { source = place_in(words), name = words[2] }))
  end,
  migrate = function(words, flags)
    writing.execute_and_write_migration("migrate", with(flags, { uri = server.buffer_uri(), path = path_in(words) }))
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
      end, result.matches), result.notes_skipped and "the private Notes were skipped; --notes searches them too")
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
  local format_flag = begun:match("^%-%-format=") or subcommand == "convert" and begun:match("^%-%-to=")
  if format_flag then
    offers = vim.tbl_map(function(format)
      return format_flag .. format.id
    end, server.ask("formats", {}).formats or {})
  elseif (subcommand == "resume" or subcommand == "close") and not vim.startswith(begun, "-") then
    offers = vim.tbl_map(function(entry)
      return entry.name
    end, server.ask("list", { show = false }).checkpoints or {})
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
