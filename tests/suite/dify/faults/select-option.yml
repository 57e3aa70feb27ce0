# A select input has only its options.
# near miss: 'Warm' => 'warm'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: tone, label: t, type: select, required: true, options: [warm, dry]}]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [start, tone], comparison_operator: 'is', value: 'Warm'}]}]}}  # expect: unreachable-route
    - {id: end, data: {type: end, outputs: [{variable: tone, value_selector: [start, tone]}]}}
    edges:
    - {source: start, target: check}
    - {source: check, sourceHandle: 'true', target: end}
    - {source: check, sourceHandle: 'false', target: end}
