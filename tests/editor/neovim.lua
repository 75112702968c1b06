-- Edits main.loop with `loopc lsp` attached, and writes what Neovim made of each answer.
local function say(...) io.stdout:write(table.concat({ ... }, " "), "\n") end

local function diagnostics(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end), "the diagnostics did not come")
  for _, it in ipairs(vim.diagnostic.get(0)) do
    say("diagnostic", it.lnum + 1, vim.fn.getline(it.lnum + 1):sub(it.col + 1, it.end_col), it.message:match("[^\n]*"))
  end
end

local function ask(method, params)
  params.textDocument = vim.lsp.util.make_text_document_params()
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000)))
  return assert(answer.result, method)
end

local function ask_at(pattern, method)
  assert(vim.fn.search(pattern) > 0, pattern)
  return ask(method, vim.lsp.util.make_position_params(0, "utf-16"))
end

local function session()
  local status
  local id = (vim.lsp.start or vim.lsp.start_client)({
    name = "loopc",
    cmd = { "loopc", "lsp", "--target", "x86_64", "--cpu", "x86-64-v3" },
    on_exit = function(code) status = code end,
  })
  vim.lsp.buf_attach_client(0, id)
  diagnostics(1)
  assert(vim.fn.search("totl") > 0)
  vim.cmd("normal! ciwtotal")
  diagnostics(0)

  say("hover", ask_at([[\*/ println(\zstotal]], "hover").contents.value:match("\n(.*)\n"))
  local place = ask_at([[\zstwice(x)]], "definition")
  say("definition", vim.fn.fnamemodify(vim.uri_to_fname(place.uri), ":t"), place.range.start.line + 1)
  local whole = { start = { line = 0, character = 0 }, ["end"] = { line = vim.fn.line("$"), character = 0 } }
  for _, hint in ipairs(ask("inlayHint", { range = whole })) do
    say("hint", hint.position.line + 1, hint.label)
  end
  vim.lsp.util.apply_text_edits(ask("formatting", { options = {} }), vim.api.nvim_get_current_buf(), "utf-16")
  say("formatted", vim.fn.getline(3))

  vim.lsp.get_client_by_id(id).stop()
  assert(vim.wait(60000, function() return status ~= nil end), "the server did not end")
  say("status", status)
end

local has_worked, fault = pcall(session)
if not has_worked then say("fault", fault) end
vim.cmd("qall!")
