-- The plugin in the real Neovim. `editors/test` runs it in a copy of the example project.
vim.o.showmode = false

local function await(what, condition)
  assert(vim.wait(20000, condition, 10), "timed out waiting for " .. what)
end

local function buffer_text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function await_text(text)
  await(text, function()
    return buffer_text():find(text, 1, true) ~= nil
  end)
end

local function await_rules(...)
  local wanted = { ... }
  await("the findings " .. vim.inspect(wanted), function()
    return vim.deep_equal(wanted, vim.tbl_map(function(found)
      return found.code
    end, vim.diagnostic.get(0)))
  end)
end

local function type_keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), "tx", false)
end

local function write(path, text)
  vim.fn.mkdir(vim.fs.dirname(path), "p")
  vim.fn.writefile(vim.split(text, "\n"), path)
end

--- Accepts the first completion for what is typed on a new line.
local function completes(typed, expected)
  type_keys("o" .. typed .. " <Esc>")
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local item
  await("a completion", function()
    local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
    local reply = client:request_sync("textDocument/completion", position, 5000, vim.api.nvim_get_current_buf())
    item = reply.result.items[1]
    return item ~= nil
  end)
  vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
  local line = vim.trim(vim.api.nvim_get_current_line())
  assert(line == expected, line)
end

local tests = {}
local function test(name, run)
  table.insert(tests, { name = name, run = run })
end

test("commands work before any Markdown is open", function()
  vim.cmd("Checkpoint list")
  await("five checkpoints", function()
    return #vim.fn.getqflist() == 5
  end)
  vim.cmd("Checkpoint search ask finance")
  await("one match", function()
    return #vim.fn.getqflist() == 1 and vim.fn.getqflist()[1].lnum == 29
  end)
  vim.cmd("cclose")
  assert(vim.deep_equal(vim.fn.getcompletion("Checkpoint s", "cmdline"), { "save", "search" }))
  assert(vim.deep_equal(vim.fn.getcompletion("Checkpoint resume reten", "cmdline"), { "2026-02-27-export-retention" }))
end)

test("findings in a briefing come and go as it is typed", function()
  local path = vim.env.HANDOFFS .. "/shop/2026-03-02-export/briefing.md"
  write(path, (table.concat(vim.fn.readfile("briefing.md"), "\n"):gsub("with backoff", "😀 TBD"):gsub("</files>", "")))
  vim.cmd.edit(path)
  await_rules("tbd", "unclosed-tag")
  vim.fn.search("TBD")
  type_keys("cwtwice<Esc>")
  await_rules("unclosed-tag")
  vim.fn.search("all of the work")
  type_keys("o</files><Esc>")
  await_rules()
  vim.cmd("bwipeout!")
end)

test("plan ids and paths are completed, and a plan is jumped to", function()
  vim.cmd.edit(".checkpoint")
  await_rules("missing-path", "done-in-plan")
  vim.fn.search("retries are left")
  completes("é `expjob", "é `src/export/jobs.py`")
  completes("and plan-1", "and plan-012")
  type_keys("0fp")
  vim.lsp.buf.definition()
  await_text("# Export invoices through the job queue")
end)

test("save writes and stamps the buffer, and resume shows the summary", function()
  vim.cmd.buffer(".checkpoint")
  vim.cmd("Checkpoint save")
  await_text("checkpoint-lsp: saved")
  assert(not vim.bo.modified and table.concat(vim.fn.readfile(".checkpoint"), "\n") == buffer_text())
  assert(buffer_text():find("and plan-012", 1, true))
  vim.cmd("Checkpoint resume --message 'Begin with the tests'")
  await_text("Goal: Moving invoice export")
  await_text("Begin with the tests")
end)

test("a new file is saved without a question", function()
  vim.cmd.edit("fresh/.checkpoint")
  vim.api.nvim_buf_set_lines(0, 0, -1, false, { "# Session checkpoint", "", "## Session focus", "", "Fresh" })
  vim.cmd("Checkpoint save")
  await_text("checkpoint-lsp: saved")
  assert(not vim.bo.modified and table.concat(vim.fn.readfile("fresh/.checkpoint"), "\n") == buffer_text())
end)

test("flags are read as on the command line", function()
  local parse = require("checkpoint.arguments").parse
  local call = assert(parse([[save api --goal="Ship the API" --next 'Test it' --next don't --draft]]))
  assert(vim.deep_equal(call.words, { "api" }))
  assert(vim.deep_equal(call.flags, { goal = "Ship the API", next = { "Test it", "don't" }, draft = true }))
  assert(select(2, parse("save --fromat=context")):find("no flag --fromat", 1, true))
end)

test("a choice goes through vim.ui.select", function()
  vim.ui.select = function(items, _, on_choice)
    on_choice(items[#items])
  end
  vim.cmd("Checkpoint resume 2026-03-0 --format=timestamped")
  await_text("Goal: Added the table")
end)

test("the migration is one undoable change", function()
  local old = "# Checkpoint\n\n- **Activity:** Export invoices"
  write("old/.checkpoint", old)
  vim.cmd.edit("old/.checkpoint")
  await_rules("old-schema")
  vim.cmd("Checkpoint migrate")
  await_text("## Session focus\n\nExport invoices")
  await_rules()
  vim.cmd.undo()
  assert(buffer_text() == old)
end)

test("health and help are there", function()
  vim.cmd("checkhealth checkpoint")
  await_text("Checkpoints in this project")
  vim.cmd("helptags ALL")
  vim.cmd("help :Checkpoint-resume")
  assert(vim.fs.basename(vim.api.nvim_buf_get_name(0)) == "checkpoint.txt")
end)

for _, case in ipairs(tests) do
  case.run()
  io.stdout:write("ok: " .. case.name .. "\n")
end
vim.cmd("qall!")
