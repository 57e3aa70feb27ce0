# The node that is read runs only on the other route.
# near miss: [a, output] => [b, output]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'contains', value: 'yes'}]}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [a, output]}]}}  # expect: undefined-variable
    edges:
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: a}
    - {source: check, sourceHandle: 'false', target: b}
    - {source: b, target: end}
