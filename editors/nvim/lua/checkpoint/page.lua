--- The Resume page: a read-only Markdown buffer, and what its links open.
local server = require("checkpoint.server")

local M = {}

local NAME = "checkpoint://resume"

---@param name string
---@param text string
---@return integer buffer
local function scratch_buffer(name, text)
  local buffer = vim.fn.bufadd(name)
  local options = vim.bo[buffer]
  options.buftype, options.swapfile, options.modeline = "nofile", false, false
  vim.fn.bufload(buffer)
  options.modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split((text:gsub("\r?\n$", "")), "\r?\n"))
  options.modifiable = false
  return buffer
end

--- In a tab of its own, so that closing it leads back.
---@param label string
---@param text string What the file at `old_path` held.
---@param old_path string
---@param path string
function M.compare(label, text, old_path, path)
  local old = scratch_buffer(("checkpoint://%s%s"):format(label, old_path), text)
  vim.bo[old].filetype = vim.filetype.match({ filename = old_path }) or ""
  vim.cmd("tab sbuffer " .. vim.fn.bufadd(path))
  vim.cmd.diffthis()
  vim.cmd("leftabove vertical sbuffer " .. old)
  vim.cmd.diffthis()
  vim.cmd.wincmd("p")
end

--- The buffer has no file, so no copy of the conversation is kept.
---@param text string
function M.show_digest(text)
  local buffer = scratch_buffer("checkpoint://session", text)
  vim.bo[buffer].bufhidden = "wipe"
  if vim.fn.bufwinid(buffer) == -1 then
    vim.cmd.sbuffer(buffer)
  end
end

--- What the page's buffer shows: `path`, `links`, and the URI of its `project`.
---@type table?
local shown

---@param result table
---@param project string
---@return integer buffer
local function draw(result, project)
  local buffer = scratch_buffer(NAME, result.markdown)
  shown = { path = result.path, links = result.page.links, project = project }
  vim.b[buffer].checkpoint_uri = vim.uri_from_fname(result.path)
  return buffer
end

--- An open page must not go on saying that nothing has changed.
local function refresh()
  local asked = shown
  if not asked or vim.fn.bufwinid(NAME) == -1 then
    return
  end
  local flags = { uri = asked.project, name = asked.path, yes = true, decision = "ignore", show = false, page = true }
  server.execute("resume", flags, function(result)
    if shown == asked and type(result.page) == "table" then
      draw(result, asked.project)
    end
  end)
end

--- The link under the cursor, or else the next one on its line. One that ends a step must be under the cursor.
---@param links table[]
---@return table?
local function link_at_cursor(links)
  local line, column = vim.api.nvim_get_current_line(), vim.api.nvim_win_get_cursor(0)[2] + 1
  local found
  for start, number, after in line:gmatch("()%[?%a*%]%[(%d+)%]()") do
    local link = links[tonumber(number)]
    if link and (link.kind ~= "step" or (start <= column and column < after)) then
      found = link
      if after > column then
        break
      end
    end
  end
  return found
end

local function follow()
  local link = shown and link_at_cursor(shown.links)
  if not shown or not link then
    vim.notify("There is no link here")
  elseif link.kind == "web" then
    vim.ui.open(link.url)
  elseif link.kind == "step" then
    local flags = { uri = vim.b.checkpoint_uri, number = link.number, step = link.step, ending = link.ending }
    server.execute("endStep", flags, server.reload)
  elseif link.kind == "session" then
    require("checkpoint.commands").recover({ uri = shown.project, id = link.id })
  elseif link.kind == "task" then
    require("checkpoint.commands").resume({ uri = shown.project, name = link.path })
  elseif link.kind == "diff" then
    server.execute("baselineText", { uri = shown.project, path = link.old, commit = link.commit }, function(result)
      M.compare(link.commit:sub(1, 7), result.binary and "(a binary file)" or result.text, link.old, link.path)
    end)
  else
    vim.cmd("normal! m'")
    vim.cmd.buffer(vim.fn.bufadd(link.path))
    vim.bo.buflisted = true
    if type(link.line) == "number" then
      vim.fn.cursor(link.line, 1)
    end
  end
end

---@param result table What `checkpoint.resume` gave for `page = true`.
---@param project string? The URI that it was asked with.
function M.show(result, project)
  local buffer = draw(result, project or vim.uri_from_fname(vim.fn.getcwd()))
  local window = vim.fn.bufwinid(buffer)
  local group = vim.api.nvim_create_augroup("checkpoint_page", {})
  if window ~= -1 then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd((vim.bo.modified and not vim.o.hidden and "sbuffer " or "buffer ") .. buffer)
  end
  vim.api.nvim_create_autocmd({ "BufEnter", "FocusGained" }, { group = group, buffer = buffer, callback = refresh })
  vim.api.nvim_create_autocmd("User", { group = group, pattern = "CheckpointWritten", callback = refresh })
  vim.bo[buffer].filetype = "markdown"
  -- Highlighting is an extra, and some builds come without the parser.
  pcall(vim.treesitter.start, buffer, "markdown")
  local options = vim.wo[0][0]
  options.wrap, options.linebreak, options.breakindent, options.breakindentopt = true, true, true, "list:-1"
  options.conceallevel, options.concealcursor, options.spell = 2, "nc", false
  for _, keys in ipairs({ "<CR>", "gf", "gx", "<C-]>" }) do
    vim.keymap.set("n", keys, follow, { buffer = buffer, desc = "Follow the link" })
  end
  vim.fn.cursor(1, 1)
end

return M
