# A case with no condition always holds.
# near miss: conditions: [] => conditions: [{variable_selector: [start, q], comparison_operator: 'contains', value: 'yes'}]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: []}]}}  # expect: unconditional-route
    - {id: yes_end, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    - {id: no_end, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: yes_end}
    - {source: check, sourceHandle: 'false', target: no_end}
