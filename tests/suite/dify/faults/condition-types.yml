# Operators that the value or Dify does not have.
# near miss: '=' => 'is'
# near miss: '>=' => '≤'
# near miss: many => 7
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}, {variable: n, label: n, type: number, required: true}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, q], comparison_operator: '=', value: '1'}]},  # expect: type-mismatch
        {case_id: case2, logical_operator: and, conditions: [{variable_selector: [start, n], comparison_operator: '>=', value: '1'}]},  # expect: invalid-node
        {case_id: case3, logical_operator: and, conditions: [{variable_selector: [start, n], comparison_operator: '>', value: 'many'}]}]}}  # expect: type-mismatch
    - {id: end, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: end}
    - {source: check, sourceHandle: case2, target: end}
    - {source: check, sourceHandle: case3, target: end}
    - {source: check, sourceHandle: 'false', target: end}
