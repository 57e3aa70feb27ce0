# A fail-branch edge leaves a node that has no fail branch.
# near miss: type: llm, => type: llm, error_strategy: fail-branch,
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: ask, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}]}}
    - {id: end, data: {type: end, outputs: [{variable: text, value_selector: [ask, text]}]}}
    - {id: sorry, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: ask}
    - {source: ask, target: end}
    - {source: ask, sourceHandle: fail-branch, target: sorry}  # expect: unconditional-route
