-- Uses the server through Neovim's own commands, as a person would.

---@param what string
---@param holds fun(): boolean
local function wait_until(what, holds)
  if not vim.wait(30000, holds, 10) then
    error(("never saw %s in\n%s\n%s"):format(what, vim.inspect(vim.fn.getline(1, "$")), vim.inspect(vim.diagnostic.get(0))))
  end
end

---@param name string
---@param text string
local function open(name, text)
  vim.fn.writefile(vim.split(text, "\n"), name)
  vim.cmd("edit! " .. name)
  wait_until("the server attach", function()
    return #vim.lsp.get_clients({ bufnr = 0, name = "wfc" }) == 1
  end)
end

---@param rules string the findings' rules, with spaces between
local function wait_for_findings(rules)
  wait_until("the findings: " .. rules, function()
    return vim.iter(vim.diagnostic.get(0)):map(function(each) return each.code end):join(" ") == rules
  end)
end

---@param text string
local function wait_for_text(text)
  wait_until(text, function()
    return vim.fn.search("\\V" .. text, "nw") > 0
  end)
end

---@param text string
local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "c") > 0, text)
end

---@param words string a part of its title
local function apply_action(words)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action) return action.title:find(words, 1, true) ~= nil end,
  })
end

open("polish.wf", [[
workflow polish(draft: str) -> str {
  var text   = draft
  while text != "DONE" {
    text = llm("改进😀 {{ texxt }}")
  }
  return text
}]])
go_to("while")
assert(vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), 1), "name") == "wfKeyword")

go_to("texxt")
wait_until("a finding at the cursor", function()
  return vim.iter(vim.diagnostic.get(0, { lnum = 3 })):any(function(each) return each.col == vim.fn.col(".") - 1 end)
end)
apply_action("`text`")
wait_for_findings("unguarded-loop")

vim.cmd([[%substitute/"DONE" {/"DONE" max 4 {/]])
wait_for_findings("")
wait_until("the loop's bound", function()
  local hints = vim.lsp.inlay_hint.get({ bufnr = 0 })
  return #hints == 1 and hints[1].inlay_hint.label:find("rounds: ≤ 4", 1, true) ~= nil
end)

go_to("text }}")
vim.lsp.buf.definition()
wait_until("the cursor on the definition", function() return vim.fn.line(".") == 2 end)
vim.lsp.buf.rename("essay")
wait_for_text("😀 {{ essay }}")
vim.lsp.buf.format({ timeout_ms = 30000 })
wait_for_text("var essay = draft")

open("pipeline.yaml", [[
state:
  text: {type: str}
entry_point: draft
nodes:
  - id: draft
    type: state_modifier
    template: Hello
    output: [text]
    transition: nowhere]])
wait_for_findings("unknown-target")
go_to("nowhere")
apply_action("wfc.toml")
wait_until("the settings open", function()
  return vim.fn.getbufoneline(vim.fn.bufnr("wfc.toml"), 1) == "[[ignore]]"
end)
vim.cmd("wall")
wait_for_findings("")

print("all is well")
