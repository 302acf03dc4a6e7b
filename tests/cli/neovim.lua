-- Neovim runs this in the project of `lsp.rs`, and does what a user would.
-- luacheck: read globals vim

local function wait_for(what, condition)
  assert(vim.wait(30000, condition), "it waited in vain for " .. what)
end

local function warnings()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.WARN })
end

local function line()
  return vim.api.nvim_get_current_line()
end

for _, name in ipairs({ "fmod/P.snd", "P.test.toml", "objects/a.obj" }) do
  vim.cmd.edit("plane/" .. name)
  wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  vim.cmd("%s/door_ratio/door_raito/")
  wait_for("a finding in " .. name, function() return #warnings() == 1 end)
  vim.api.nvim_win_set_cursor(0, { warnings()[1].lnum + 1, warnings()[1].col + 6 })
  vim.lsp.buf.code_action({ apply = true })
  wait_for("the fix", function() return line():find("acme/door_ratio") and #warnings() == 0 end)
  vim.cmd.write()
end

local completed = vim.lsp.buf_request_sync(0, "textDocument/completion", vim.lsp.util.make_position_params(0, "utf-16"))
assert(select(2, next(completed)).result.items[1].label == "acme/door_ratio")

vim.lsp.buf.definition()
wait_for("the script", function() return line():find("create_dataref") end)
wait_for("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
vim.lsp.buf.rename("acme/hatch")
wait_for("the rename", function() return line():find("acme/hatch") end)
vim.cmd.wall()
