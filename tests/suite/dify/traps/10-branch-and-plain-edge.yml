# A plain edge leads to the same node as a route.
# near miss: source: other, target: send => source: other, target: check
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'contains', value: 'yes'}]}]}}
    - {id: other, data: {type: template-transform, template: 'x', variables: []}}
    - {id: send, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: other}
    - {source: other, target: send}
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: send}  # expect: unconditional-route
    - {source: check, sourceHandle: 'false', target: end}
