# After the routes meet, a node of only one route is read.
# near miss: #a.output# => #either.output#
kind: app
app: {mode: advanced-chat}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'contains', value: 'yes'}]}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, data: {type: template-transform, template: 'x', variables: []}}
    - {id: either, data: {type: variable-aggregator, output_type: string, variables: [[a, output], [b, output]]}}
    - {id: answer, data: {type: answer, answer: '{{#a.output#}}'}}  # expect: undefined-variable
    edges:
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: a}
    - {source: a, target: either}
    - {source: either, target: answer}
    - {source: check, sourceHandle: 'false', target: b}
    - {source: b, target: either}
