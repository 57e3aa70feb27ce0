//! Small workflows that the tests of the command line and the language server share.

pub const CLEAN: &str = "\
state:
  text: {type: str}
entry_point: draft
nodes:
  - id: draft
    type: state_modifier
    template: Hello # a comment
    output: [text]
    transition: publish
  - id: publish
    type: state_modifier
    template: \"名😀 {{ text }}\"
    input: [text]
    output: [text]
    transition: END
";

/// An error on line 9, whose fix chooses a meaning and gives [`CLEAN`].
pub fn misspelt() -> String {
    CLEAN.replace("transition: publish", "transition: publsh")
}

/// A warning on line 3.
pub const UNGUARDED: &str = "\
workflow polish(draft: str) -> str {
  var text = draft
  while text != \"DONE\" {
    text = llm(\"Improve this, or say DONE: {{ text }}\")
  }
  return text
}
";

/// A warning on line 1, whose fix keeps the meaning and gives `text`.
pub fn with_unused_ignore(text: &str) -> String {
    format!("# wfc: ignore[scope-leak]\n{text}")
}

/// Line 3 lacks an argument that [`TOOLS`] requires.
pub const CALLS_A_TOOL: &str = "\
workflow find(word: str) -> any {
  let limit = 3
  return library.search(limit: limit)
}
";

pub const TOOLS: &str = r#"{"toolkits": {"library": {"tools": [{"name": "search", "inputSchema":
  {"properties": {"query": {"type": "string"}, "limit": {"type": "integer"}}, "required": ["query"]}}]}}}"#;
