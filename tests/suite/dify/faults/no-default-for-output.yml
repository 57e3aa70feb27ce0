# A failed node has only the outputs that `default_value` lists.
# near miss: default_value: [] => default_value: [{key: text, type: string, value: sorry}]
kind: app
app: {mode: advanced-chat}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: ask, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}], error_strategy: default-value, default_value: []}}
    - {id: answer, data: {type: answer, answer: '{{#ask.text#}}'}}  # expect: undefined-variable
    edges:
    - {source: start, target: ask}
    - {source: ask, target: answer}
