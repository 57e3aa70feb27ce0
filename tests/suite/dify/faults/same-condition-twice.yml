# Reader and writer hang on tests of one value. Only a test that lets more through is a fault.
# near miss: value: '1' => value: '3'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: n, label: n, type: number, required: true}]}}
    - {id: first, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, n], comparison_operator: '>', value: '3'}]}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, data: {type: template-transform, template: 'x', variables: []}}
    - {id: meet, data: {type: template-transform, template: 'x', variables: []}}
    - {id: second, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, n], comparison_operator: '>', value: '1'}]}]}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [a, output]}]}}  # expect: undefined-variable
    - {id: other, data: {type: end, outputs: [{variable: n, value_selector: [start, n]}]}}
    edges:
    - {source: start, target: first}
    - {source: first, sourceHandle: 'true', target: a}
    - {source: a, target: meet}
    - {source: meet, target: second}
    - {source: second, sourceHandle: 'true', target: end}
    - {source: first, sourceHandle: 'false', target: b}
    - {source: b, target: meet}
    - {source: second, sourceHandle: 'false', target: other}
