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

--- In a tab of its own, so that closing it leads back to the page.
---@param link table
---@param project string
local function open_diff(link, project)
  server.execute("baselineText", { uri = project, path = link.old, commit = link.commit }, function(result)
    local old = scratch_buffer(("checkpoint://%s%s"):format(link.commit:sub(1, 7), link.old), result.text)
    vim.bo[old].filetype = vim.filetype.match({ filename = link.old }) or ""
    vim.cmd("tab sbuffer " .. vim.fn.bufadd(link.path))
    vim.cmd.diffthis()
    vim.cmd("leftabove vertical sbuffer " .. old)
    vim.cmd.diffthis()
    vim.cmd.wincmd("p")
  end)
end

--- The link under the cursor, or else the next one on its line.
---@return integer?
local function link_number()
  local line, column = vim.api.nvim_get_current_line(), vim.api.nvim_win_get_cursor(0)[2] + 1
  local found
  for number, after in line:gmatch("%]%[(%d+)%]()") do
    found = tonumber(number)
    if after > column then
      break
    end
  end
  return found
end

---@param links table[]
---@param project string
local function follow(links, project)
  local link = links[link_number() or 0]
  if not link then
    vim.notify("There is no link on this line")
  elseif link.kind == "web" then
    vim.ui.open(link.url)
  elseif link.kind == "diff" then
    open_diff(link, project)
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
  local buffer = scratch_buffer(NAME, result.markdown)
  local window = vim.fn.bufwinid(buffer)
  if window ~= -1 then
    vim.api.nvim_set_current_win(window)
  else
    vim.cmd((vim.bo.modified and not vim.o.hidden and "sbuffer " or "buffer ") .. buffer)
  end
  vim.bo[buffer].filetype = "markdown"
  -- Highlighting is an extra, and some builds come without the parser.
  pcall(vim.treesitter.start, buffer, "markdown")
  local options = vim.wo[0][0]
  options.wrap, options.linebreak, options.breakindent, options.breakindentopt = true, true, true, "list:-1"
  options.conceallevel, options.concealcursor, options.spell = 2, "nc", false
  for _, keys in ipairs({ "<CR>", "gf", "gx", "<C-]>" }) do
    vim.keymap.set("n", keys, function()
      follow(result.page.links, project or vim.uri_from_fname(vim.fn.getcwd()))
    end, { buffer = buffer, desc = "Follow the link" })
  end
  vim.fn.cursor(1, 1)
end

return M
