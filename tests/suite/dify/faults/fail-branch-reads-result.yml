# On the fail branch, the result is missing.
# near miss: why, value_selector: [ask, text] => why, value_selector: [ask, error_message]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: ask, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}], error_strategy: fail-branch}}
    - {id: end, data: {type: end, outputs: [{variable: text, value_selector: [ask, text]}]}}
    - {id: sorry, data: {type: end, outputs: [{variable: why, value_selector: [ask, text]}]}}  # expect: undefined-variable
    edges:
    - {source: start, target: ask}
    - {source: ask, target: end}
    - {source: ask, sourceHandle: fail-branch, target: sorry}
