# Nothing reads a model.
# near miss: [start, q] => [draft, text]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: draft, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}]}}  # expect: unused-output
    - {id: end, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: draft}
    - {source: draft, target: end}
