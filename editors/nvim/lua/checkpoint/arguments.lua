--- Reads the words behind `:Checkpoint` as the command line would.
local M = {}

--- A trailing `=` marks a flag that takes a value.
---@type table<string, string>
local FLAGS = {
  resume = "full recap yes discard record start-servers format= message=",
  save = "add replace draft force stop-servers format= agent= status= project= from= goal= state= done= next= first= "
    .. "blocked= decision= constraint= debt= resolve= drop= file= plan= test= note=",
  new = "force format=",
  close = "format=",
  convert = "diff notes force to=",
  restore = "list diff to=",
  recover = "list save",
  push = "yes notes delete exclude=",
  pull = "checkpoint-only",
  migrate = "diff force",
  list = "all-projects limit=",
  search = "notes",
}

---@param subcommand string
---@return string[]
function M.flags_of(subcommand)
  return vim.tbl_map(function(flag)
    return "--" .. flag
  end, vim.split(FLAGS[subcommand] or "", " ", { trimempty = true }))
end

--- Quotes keep words together. One within a word, as in "don't", is a letter.
---@param line string
---@return string[]
local function split(line)
  local words, rest = {}, vim.trim(line)
  while rest ~= "" do
    local flag = rest:match("^%-%-[%w-]+=") or ""
    local _, word, after = rest:sub(#flag + 1):match([[^(["'])(.-)%1%f[%s%z]%s*(.*)$]])
    if not word then
      word, after = rest:sub(#flag + 1):match("^(%S*)%s*(.*)$")
    end
    table.insert(words, flag .. word)
    rest = after
  end
  return words
end

---@class checkpoint.Call
---@field subcommand string
---@field words string[]
---@field flags table<string, any>

---@param line string
---@return checkpoint.Call? call
---@return string? problem
function M.parse(line)
  local rest = split(line)
  local call = { subcommand = table.remove(rest, 1) or "", words = {}, flags = {} }
  if not FLAGS[call.subcommand] then
    local names = vim.tbl_keys(FLAGS)
    table.sort(names)
    return nil, "Use :Checkpoint " .. table.concat(names, ", ")
  end
  local known = M.flags_of(call.subcommand)
  while #rest > 0 do
    local word = table.remove(rest, 1)
    local name, value = word:match("^%-%-([%w-]+)=?(.*)$")
    if not name then
      table.insert(call.words, word)
    elseif vim.list_contains(known, "--" .. name) then
      call.flags[name] = value == "" or value
    elseif vim.list_contains(known, "--" .. name .. "=") then
      value = value ~= "" and value or table.remove(rest, 1)
      if not value then
        return nil, ("--%s needs a value"):format(name)
      end
      local earlier = call.flags[name]
      value = name == "limit" and tonumber(value) or value
      call.flags[name] = earlier and vim.iter({ earlier, value }):flatten():totable() or value
    else
      return nil, ("There is no flag --%s; %s has %s"):format(name, call.subcommand, table.concat(known, " "))
    end
  end
  return call
end

return M
