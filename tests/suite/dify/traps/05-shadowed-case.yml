# Whatever contains 100 contains 0.
# near miss: value: '0' => value: '5'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: score, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: '{{#start.q#}}'}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [score, text], comparison_operator: 'contains', value: '0'}]},
        {case_id: case2, logical_operator: and, conditions: [{variable_selector: [score, text], comparison_operator: 'contains', value: '100'}]}]}}  # expect: unreachable-route
    - {id: low, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    - {id: high, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    - {id: other, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: score}
    - {source: score, target: check}
    - {source: check, sourceHandle: 'true', target: low}
    - {source: check, sourceHandle: case2, target: high}
    - {source: check, sourceHandle: 'false', target: other}
