# An edge leads back.
# near miss: 'false', target: draft => 'false', target: end
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: draft, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [draft, text], comparison_operator: 'contains', value: 'yes'}]}]}}
    - {id: end, data: {type: end, outputs: [{variable: text, value_selector: [draft, text]}]}}
    edges:
    - {source: start, target: draft}
    - {source: draft, target: check}
    - {source: check, sourceHandle: 'true', target: end}
    - {source: check, sourceHandle: 'false', target: draft}  # expect: join-never-fires
