# A value that each route sets says which route ran.
# near miss: [start, q], comparison_operator: 'contains', value: 'now' => [which, output], comparison_operator: 'is', value: 'A'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: first, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'contains', value: 'yes'}]}]}}
    - {id: a, data: {type: template-transform, template: 'A', variables: []}}
    - {id: b, data: {type: template-transform, template: 'B', variables: []}}
    - {id: which, data: {type: variable-aggregator, output_type: string, variables: [[a, output], [b, output]]}}
    - {id: second, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'contains', value: 'now'}]}]}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [a, output]}]}}  # expect: undefined-variable
    - {id: other, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: first}
    - {source: first, sourceHandle: 'true', target: a}
    - {source: a, target: which}
    - {source: which, target: second}
    - {source: second, sourceHandle: 'true', target: end}
    - {source: first, sourceHandle: 'false', target: b}
    - {source: b, target: which}
    - {source: second, sourceHandle: 'false', target: other}
