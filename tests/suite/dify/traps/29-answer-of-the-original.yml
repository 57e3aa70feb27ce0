# A copied answer still reads the first model.
# near miss: answer: '{{#draft => answer: '{{#polish
kind: app
app: {mode: advanced-chat}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: draft, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}]}}
    - {id: polish, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: '{{#draft.text#}}'}]}}
    - {id: answer, data: {type: answer, answer: '{{#draft.text#}}'}}  # expect: unused-output
    edges:
    - {source: start, target: draft}
    - {source: draft, target: polish}
    - {source: polish, target: answer}
