--- The commands that write. The server carries them out and reports; this asks, and keeps buffers in step.
local page = require("checkpoint.page")
local server = require("checkpoint.server")

local M = {}

---@param flags table<string, any>
---@param more table<string, any>
---@return table<string, any>
local function with(flags, more)
  return vim.tbl_extend("force", flags, more)
end

local reload = server.reload

--- A written buffer follows the disk; a modified one would be asked which of the two to keep.
---@param flags table<string, any>
---@return table<string, any>? flags With the buffer's `uri`. Nothing if the buffer could not be written.
local function with_written_buffer(flags)
  local uri = server.buffer_uri()
  flags = with({ uri = server.subject_uri() }, flags)
  if not vim.bo.modified or not uri or flags.uri ~= uri then
    return flags
  end
  local found = server.ask("identify", { uri = uri })
  if type(found.checkpoint) ~= "table" or found.checkpoint.superseded then
    return flags
  end
  if found.changed_on_disk then
    local problem = "Nothing was written: the file has changed on disk since you began to edit it"
    vim.notify(problem .. ". Keep your text with :saveas, or drop it with :edit!", vim.log.levels.ERROR)
    return nil
  end
  vim.cmd("silent update ++p")
  return not vim.bo.modified and flags or nil
end

--- A migration is an edit in the editor, so that it can be undone. Agents read the disk.
---@param name string
---@param flags table<string, any>
---@param on_result? fun(result: table)
function M.execute_and_write_migration(name, flags, on_result)
  local was_old = vim.tbl_filter(function(buffer)
    return vim.iter(vim.diagnostic.get(buffer)):any(function(finding)
      return finding.code == "old-schema"
    end)
  end, vim.api.nvim_list_bufs())
  server.execute(name, flags, function(result)
    for _, buffer in ipairs(was_old) do
      if vim.api.nvim_buf_get_lines(buffer, 0, 1, false)[1] == "# Session checkpoint" then
        vim.api.nvim_buf_call(buffer, function()
          vim.cmd("silent update")
        end)
      end
    end
    if on_result then
      on_result(result)
    end
  end)
end

---@param flags table<string, any>
function M.save(flags)
  local written = with_written_buffer(flags)
  if written then
    M.execute_and_write_migration("save", written, function(saved)
      if saved.outcome ~= "to_update" then
        reload(saved)
      end
    end)
  end
end

---@param formats table[]
---@param prompt string
---@param on_choice fun(id: string)
local function pick_format(formats, prompt, on_choice)
  local function describe(format)
    return ("%-12s %s"):format(format.id, format.place)
  end
  vim.ui.select(formats, { prompt = prompt, format_item = describe }, function(format)
    if format then
      on_choice(format.id)
    end
  end)
end

--- Some formats have one file only.
---@param name string
---@param flags table<string, any>
local function replacing_if_agreed(name, flags)
  server.execute(name, flags, reload, {
    exists = function()
      local prompt = "This format keeps one checkpoint. Replace it? :Checkpoint restore brings it back."
      vim.ui.select({ "No", "Replace" }, { prompt = prompt }, function(answer)
        if answer == "Replace" then
          server.execute(name, with(flags, { force = true }), reload)
        end
      end)
    end,
  })
end

---@param given table<string, any>
function M.new(given)
  local flags = with_written_buffer(given)
  if not flags then
    return
  elseif not flags.topic then
    return vim.ui.input({ prompt = "Topic of the new checkpoint: " }, function(topic)
      if topic and topic ~= "" then
        M.new(with(flags, { topic = topic }))
      end
    end)
  end
  server.execute("formats", { uri = flags.uri }, function(result)
    if flags.format or type(result.used) == "string" then
      return replacing_if_agreed("new", flags)
    end
    pick_format(result.formats, "Which format is this project to use?", function(id)
      replacing_if_agreed("new", with(flags, { format = id }))
    end)
  end)
end

---@param given table<string, any>
function M.close(given)
  local flags = with_written_buffer(given)
  if flags then
    server.execute("close", flags, reload)
  end
end

---@param given table<string, any>
function M.convert(given)
  local flags = with_written_buffer(given)
  if not flags then
    return
  elseif flags.to then
    return replacing_if_agreed("convert", flags)
  end
  server.execute("formats", { uri = flags.uri }, function(result)
    pick_format(result.formats, "Convert to which format?", function(id)
      local chosen = with(flags, { to = id })
      if not server.ask("convert", with(chosen, { diff = true, force = true, show = false })).notes_skipped then
        return replacing_if_agreed("convert", chosen)
      end
      local answers = { "Leave the Notes out", "Include the Notes" }
      vim.ui.select(answers, { prompt = "This checkpoint has private Notes" }, function(answer)
        if answer then
          replacing_if_agreed("convert", with(chosen, { notes = answer == answers[2] }))
        end
      end)
    end)
  end)
end

---@param given table<string, any>
function M.restore(given)
  local flags = with_written_buffer(given)
  if not flags then
    return
  end
  local is_preview = flags.diff
  flags.diff = nil
  if (flags.to and not is_preview) or flags.list then
    return server.execute("restore", with(flags, { to = tonumber(flags.to) or flags.to }), reload)
  end
  server.execute("restore", { uri = flags.uri, path = flags.path, list = true, show = false }, function(result)
    local others = vim.tbl_filter(function(version)
      return not version.current and (not flags.to or version.number == tonumber(flags.to))
    end, result.versions)
    if #others == 0 then
      return vim.notify("No other version is kept")
    end
    local function describe(version)
      local change, goal = server.text(version.change) or "", server.text(version.goal) or ""
      return ("%d  %s  %s  %s"):format(version.number, server.minute(version.time), change, goal)
    end
    local function take(version)
      if version and is_preview then
        local text = table.concat(vim.fn.readfile(version.copy), "\n")
        page.compare(("version-%d"):format(version.number), text, result.path, result.path)
        vim.notify((":Checkpoint restore --to=%d brings it back"):format(version.number))
      elseif version then
        server.execute("restore", with(flags, { path = result.path, to = version.number }), reload)
      end
    end
    if flags.to then
      return take(others[1])
    end
    local prompt = is_preview and "Compare with which version?" or "Restore which version? (--diff shows one first)"
    vim.ui.select(others, { prompt = prompt, format_item = describe }, take)
  end)
end

return M
