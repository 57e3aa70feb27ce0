# YAML reads these as a boolean and numbers.
# near miss: value: 5 => value: '5'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: n, label: n, type: number, required: true}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, n], comparison_operator: '>', value: 5}]}]}}  # expect: invalid-node
    - {id: end, data: {type: end, outputs: [{variable: n, value_selector: [start, n]}]}}
    edges:
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: end}
    - {source: check, sourceHandle: 'false', target: end}
