# The break condition is written as the condition to go on.
# near miss: '<' => '≥'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: repeat, data: {type: loop, loop_count: 5, start_node_id: repeat_start, logical_operator: and,
        loop_variables: [{label: n, var_type: 'number', value_type: constant, value: '0'}],
        break_conditions: [{variable_selector: [repeat, n], comparison_operator: '<', value: '3'}]}}  # expect: skipped-loop
    - {id: repeat_start, parentId: repeat, data: {type: loop-start}}
    - {id: step, parentId: repeat, data: {type: assigner, version: '2', items: [{variable_selector: [repeat, n], operation: '+=', input_type: constant, value: 1}]}}
    - {id: end, data: {type: end, outputs: [{variable: n, value_selector: [repeat, n]}]}}
    edges:
    - {source: start, target: repeat}
    - {source: repeat, target: end}
    - {source: repeat_start, target: step}
