# The else route has no edge.
# near miss: 'true', target: end} => 'true', target: end}\n    - {source: check, sourceHandle: 'false', target: end}
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'contains', value: 'yes'}]}]}}  # expect: unwired-route
    - {id: end, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: end}
