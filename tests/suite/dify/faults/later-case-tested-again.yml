# The writer is on the second case, whose test alone guards the reader.
# near miss: second, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'is', value: 'a' => second, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'is', value: 'b'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: first, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'is', value: 'a'}]},
        {case_id: case2, logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'is', value: 'b'}]}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, data: {type: template-transform, template: 'x', variables: []}}
    - {id: meet, data: {type: template-transform, template: 'x', variables: []}}
    - {id: second, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: 'is', value: 'a'}]}]}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [b, output]}]}}  # expect: undefined-variable
    - {id: other, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: first}
    - {source: first, sourceHandle: 'true', target: a}
    - {source: a, target: meet}
    - {source: meet, target: second}
    - {source: second, sourceHandle: 'true', target: end}
    - {source: first, sourceHandle: case2, target: b}
    - {source: b, target: meet}
    - {source: first, sourceHandle: 'false', target: meet}
    - {source: second, sourceHandle: 'false', target: other}
