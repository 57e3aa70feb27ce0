-- The server tells a workflow by its content, and is silent on every other file of these types.
---@type vim.lsp.Config
return {
  cmd = { "wfc", "lsp" },
  filetypes = { "wf", "yaml", "json", "markdown" },
  root_markers = { "wfc.toml", ".git" },
}
