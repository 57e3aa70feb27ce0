# The aggregator has no candidate from one route.
# near miss: [[a, output]] => [[a, output], [b, output]]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'contains', value: 'yes'}]}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, data: {type: template-transform, template: 'x', variables: []}}
    - {id: either, data: {type: variable-aggregator, output_type: string, variables: [[a, output]]}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [either, output]}]}}  # expect: undefined-variable
    edges:
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: a}
    - {source: a, target: either}
    - {source: either, target: end}
    - {source: check, sourceHandle: 'false', target: b}
    - {source: b, target: either}
