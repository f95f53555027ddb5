-- The plugin in the real Neovim. `editors/test` runs it in a copy of the example project.
vim.o.showmode = false
-- `-l` raises it, which turns harmless misses of Neovim's own into errors.
vim.o.verbose = 0

local function await(what, condition)
  if not vim.wait(20000, condition, 10) then
    error(("timed out waiting for %s; in %s"):format(what, vim.inspect(vim.api.nvim_buf_get_lines(0, 0, -1, true))))
  end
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

local function read(path)
  return vim.uv.fs_stat(path) and table.concat(vim.fn.readfile(path), "\n") or ""
end

local function await_file(path, text)
  await(text .. " in " .. path, function()
    return read(path):find(text, 1, true) ~= nil
  end)
end

local messages = {}
vim.notify = function(message)
  table.insert(messages, message)
end
vim.lsp.handlers["window/showMessage"] = function(_, params)
  vim.notify(params.message)
end

--- Each message counts once.
local function await_message(text)
  await("the message " .. text, function()
    for index, message in ipairs(messages) do
      if message:find(text, 1, true) then
        return table.remove(messages, index) ~= nil
      end
    end
  end)
end

--- Answers each choice with the first item that shows `text`.
local function choose(text)
  vim.ui.select = function(items, options, on_choice)
    local item = vim.iter(items):find(function(item)
      return (options.format_item or tostring)(item):find(text, 1, true) ~= nil
    end)
    vim.schedule(function()
      on_choice(item)
    end)
  end
end

local function run(...)
  local result = vim.system({ ... }):wait()
  assert(result.code == 0, result.stderr)
end

local function commit(subject)
  run("git", "add", "src")
  run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", subject)
end

local function new_project(name)
  vim.cmd("silent %bwipeout!")
  run("git", "init", vim.env.HOME .. "/" .. name)
  vim.cmd.cd(vim.env.HOME .. "/" .. name)
  messages = {}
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
local function test(name, body)
  table.insert(tests, { name = name, run = body })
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
  await_text("# Moving invoice export")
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
  await_text("# Added the table")
end)

test("the migration is one undoable change", function()
  local old = "# Checkpoint\n\n- **Activity:** Export invoices"
  write("old/.checkpoint", old)
  vim.cmd.edit("old/.checkpoint")
  await_rules("old-schema")
  vim.cmd("Checkpoint migrate")
  await_text("## Session focus\n\nExport invoices")
  await_rules()
  await_file("old/.checkpoint", "## Session focus")
  vim.cmd.undo()
  assert(buffer_text() == old)
end)

test("a history from its first checkpoint on", function()
  new_project("history")
  vim.ui.input = function(_, on_confirm)
    on_confirm("Export invoices")
  end
  choose("timestamped")
  vim.cmd("Checkpoint new")
  await_text("# Checkpoint: export invoices")
  type_keys("Go- Add retries<Esc>")
  vim.cmd("Checkpoint save")
  vim.cmd("Checkpoint save")
  await_file(".ai/checkpoints/LATEST.md", "- Add retries")
  await_message("Saved .ai/checkpoints")
  await_message("Saved .ai/checkpoints")
  assert(#vim.fn.readdir(".ai/checkpoints") == 2)

  vim.cmd("Checkpoint new Import orders")
  await_text("# Checkpoint: import orders")
  assert(buffer_text():find("Add retries", 1, true))
  local saved = read(".ai/checkpoints/LATEST.md")
  vim.cmd.edit("notes.txt")
  vim.cmd("Checkpoint save")
  await_message("then save again to stamp it")
  assert(buffer_text() == saved and read(".ai/checkpoints/LATEST.md") == saved)
  vim.cmd("Checkpoint close")
  await_text("checkpoint-lsp: closed")
  await_file(".ai/checkpoints/LATEST.md", "checkpoint-lsp: closed")
end)

test("a handoff is saved, converted and restored, and a change on disk stops a save", function()
  new_project("handoff")
  local handoff = "# Handoff\n\n## Goal\n\nImport the ledger\n\n## Next steps\n\n- Parse the dates"
  write("HANDOFF.md", handoff)
  vim.cmd.edit("HANDOFF.md")
  vim.cmd("Checkpoint save")
  await_text("checkpoint-lsp: saved")
  assert(vim.deep_equal(vim.fn.readdir("."), { ".git", "HANDOFF.md" }))
  choose("session")
  vim.cmd("Checkpoint convert")
  await_text("## Open threads")
  await_file(".checkpoint", "Parse the dates")

  vim.cmd.edit("HANDOFF.md")
  choose("Import the ledger")
  vim.cmd("Checkpoint restore")
  await_message("Restored version 1")
  await("the restored text", function()
    return buffer_text() == handoff and read("HANDOFF.md") == handoff
  end)

  type_keys("GA twice<Esc>")
  vim.wait(500)
  write("HANDOFF.md", handoff .. "\n- Added by an agent")
  vim.cmd("Checkpoint save")
  await_message("has changed on disk")
  assert(read("HANDOFF.md") == handoff .. "\n- Added by an agent" and vim.bo.modified)
  vim.cmd("bwipeout!")
end)

test("save offers the migration, and resume works straight after it", function()
  new_project("old")
  write(".checkpoint", "# Checkpoint\n\n- **Activity:** Export invoices")
  vim.cmd.edit(".checkpoint")
  await_rules("old-schema")
  choose("Migrate")
  vim.cmd("Checkpoint save")
  await_file(".checkpoint", "## Session focus\n\nExport invoices")
  vim.cmd("Checkpoint resume")
  await_text("# Export invoices")
end)

test("hints follow commits from outside, and the page's links open files and diffs", function()
  new_project("aged")
  write("src/worker.py", "RETRIES = 0")
  commit("Add the worker")
  run("checkpoint-lsp", "save", "--format=handoff", "--goal=Export", "--next=Retry in `src/worker.py`")
  vim.cmd.edit("HANDOFF.md")
  await_rules()
  write("src/worker.py", "RETRIES = 3")
  commit("Retry three times")
  await("a hint", function()
    local hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
    return hint ~= nil and hint.inlay_hint.label == "changed in 1 commit"
  end)

  vim.cmd("Checkpoint resume")
  await_text("Retry three times")
  assert(vim.wo.wrap and not vim.bo.modifiable and vim.bo.filetype == "markdown")
  vim.fn.search("Retry in")
  type_keys("<CR>")
  await_text("RETRIES = 3")
  vim.cmd("buffer checkpoint://resume")
  vim.fn.search("^- changed")
  type_keys("<CR>")
  await("the diff", function()
    return vim.wo.diff
  end)
  vim.cmd.wincmd("h")
  assert(vim.wo.diff and buffer_text() == "RETRIES = 0")
  vim.cmd.tabclose()
end)

test("a rename, as a file manager announces it, reaches the checkpoint", function()
  local client = vim.lsp.get_clients({ bufnr = vim.fn.bufadd("HANDOFF.md") })[1]
  local function uri(name)
    return vim.uri_from_fname(vim.fs.abspath(name))
  end
  local files = { { oldUri = uri("src"), newUri = uri("lib") } }
  local reply = client:request_sync("workspace/willRenameFiles", { files = files })
  vim.lsp.util.apply_workspace_edit(reply.result, client.offset_encoding)
  vim.cmd("silent wall")
  await_file("HANDOFF.md", "`lib/worker.py`")
end)

test("hints follow a file that a shell changes, removes and puts back", function()
  new_project("following")
  write("src/worker.py", "RETRIES = 0")
  commit("Add the worker")
  run("checkpoint-lsp", "save", "--goal=Export", "--next=Retry in `src/worker.py`")
  vim.cmd.edit(".checkpoint")
  local function await_hint(label)
    await("the hint " .. tostring(label), function()
      local hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
      return (hint and hint.inlay_hint.label) == label
    end)
  end
  await_rules()
  write("src/worker.py", "RETRIES = 3")
  await_hint("changed, not committed")
  os.remove("src/worker.py")
  await_hint("gone")
  await_rules("missing-path")
  write("src/worker.py", "RETRIES = 0")
  await_hint(nil)
  await_rules()
end)

test("on the page, steps are ended, tasks are switched, and commands mean its checkpoint", function()
  new_project("working")
  run("checkpoint-lsp", "save", "--format=context", "--goal=Import orders", "--next=Parse the dates")
  run("checkpoint-lsp", "save", "--format=session", "--goal=Export", "--next=Mend __repr__", "--next=Ship")
  vim.cmd("Checkpoint resume")
  await_text("`__repr__`")
  assert(not buffer_text():find("\\", 1, true))
  vim.fn.search("Ship")
  type_keys("<CR>")
  await_message("There is no link here")
  vim.fn.search("done")
  type_keys("<CR>")
  await_text("## Done")
  await_file(".checkpoint", "Completed\n\n- Ship")

  vim.fn.search("Import orders")
  type_keys("<CR>")
  await_text("# Import orders")
  vim.cmd("Checkpoint close")
  await_text("This checkpoint is closed.")
  assert(not read(".checkpoint"):find("closed"))
end)

test("what was written and then overwritten is compared and restored, and LATEST.md opens its file", function()
  new_project("keeping")
  run("checkpoint-lsp", "save", "--format=timestamped", "--goal=Export", "--next=Ship")
  vim.cmd.edit(".ai/checkpoints/LATEST.md")
  await("the real file", function()
    return vim.api.nvim_buf_get_name(0):find("export.md$") ~= nil and #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end)
  local path = vim.api.nvim_buf_get_name(0)
  vim.cmd("silent %s/Ship/Ship on Monday/ | silent write")
  require("checkpoint.server").ask("current", {})
  write(path, (read(path):gsub("Ship on Monday", "Overwritten")))
  vim.cmd("silent edit")
  vim.cmd("Checkpoint restore --diff --to=2")
  await_message("--to=2 brings it back")
  vim.cmd.wincmd("h")
  assert(vim.wo.diff and buffer_text():find("Ship on Monday"), buffer_text())
  vim.cmd.tabclose()
  vim.cmd("Checkpoint restore --to=2")
  await_file(path, "Ship on Monday")
end)

test("a session that never saved is recovered from the page", function()
  new_project("recovering")
  run("checkpoint-lsp", "save", "--goal=Export", "--next=Ship")
  vim.wait(1100)
  local row = { type = "user", cwd = vim.fn.getcwd(), message = { content = "Cap the queue" } }
  write(("%s/.claude/projects/%s/one.jsonl"):format(vim.env.HOME, (row.cwd:gsub("%W", "-"))), vim.json.encode(row))
  vim.cmd("Checkpoint resume")
  await_text("A session of Claude Code")
  vim.fn.search("\\[recover")
  type_keys("<CR>")
  await_text("| - Cap the queue")
  vim.cmd("Checkpoint recover one --save")
  await_file(".checkpoint", "Recovered from the log")
  vim.cmd("silent only")
end)

test("a task is pushed to a bundle, and pulled into another project", function()
  local bundle = vim.env.HOME .. "/task.bundle"
  new_project("laptop")
  run("git", "config", "user.name", "Test")
  run("git", "config", "user.email", "test@example.com")
  write("carried.py", "retries = 3")
  run("checkpoint-lsp", "save", "export", "--goal=Carry it", "--next=Ship")
  vim.cmd("Checkpoint push ~/task.bundle --yes")
  await_message("Pushed export")
  run("git", "clone", "--quiet", ".", vim.env.HOME .. "/desk")
  vim.cmd.cd(vim.env.HOME .. "/desk")
  vim.cmd("Checkpoint pull " .. bundle)
  await_file("carried.py", "retries = 3")
  await_file(".checkpoint", "Carry it")
end)

test("a search without matches names the notes", function()
  write(".checkpoint", "# Session checkpoint\n\n## Notes\n\nzeppelin")
  vim.cmd("Checkpoint search zeppelin")
  await_message("Notes were skipped")
end)

test("the template's first stop is selected exactly, and a folder opens the next level", function()
  -- A second Neovim, since only one with a main loop of its own reads keys as they are typed.
  local child = vim.fn.jobstart({ "nvim", "--embed", "--headless", "-n", "-u", "NORC" }, { rpc = true })
  local function ask(expression)
    return vim.rpcrequest(child, "nvim_eval", expression)
  end
  local function press(keys, then_true)
    vim.rpcrequest(child, "nvim_input", keys)
    await(then_true, function()
      return ask(then_true) == 1
    end)
  end
  press(":set completeopt=menuone,noselect | edit src/.checkpoint<CR>", "luaeval('#vim.lsp.get_clients({bufnr = 0})')")
  press(":lua vim.lsp.completion.enable(true, 1, 0)<CR>itemp<C-x><C-o>", "pumvisible()")
  press("<C-n><C-y>", "mode() == 's'")
  press("abc", "getline('.') ==# '- **Session id:** abc'")
  write("src/deep/er/a.py", "")
  press("<Esc>Go`dee<C-x><C-o>", "pumvisible()")
  press("<C-n><C-y>", "get(complete_info().items, 0, {})->get('abbr', '') ==# 'deep/er/'")
  vim.fn.jobstop(child)
end)

test("health and help are there", function()
  vim.cmd("checkhealth checkpoint")
  await_text("Checkpoints in this project")
  vim.cmd("helptags ALL")
  vim.cmd("help :Checkpoint-resume")
  assert(vim.fs.basename(vim.api.nvim_buf_get_name(0)) == "checkpoint.txt")
end)

for _, case in ipairs(tests) do
  -- Neovim's own report of an error is lost where messages are silenced.
  xpcall(case.run, function(problem)
    io.stderr:write(debug.traceback(case.name .. ": " .. tostring(problem)), "\n")
    os.exit(1)
  end)
  io.stdout:write("ok: " .. case.name .. "\n")
end
vim.fn.writefile({}, vim.env.HOME .. "/finished")
vim.cmd("qall!")
