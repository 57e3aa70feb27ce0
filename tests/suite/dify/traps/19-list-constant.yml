# The first value of an array variable is a YAML list.
# near miss: value: [a, b] => value: '["a", "b"]'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: repeat, data: {type: loop, loop_count: 2, start_node_id: repeat_start, logical_operator: and,
        loop_variables: [{label: seen, var_type: 'array[string]', value_type: constant, value: [a, b]}],  # expect: surprising-value
        break_conditions: []}}
    - {id: repeat_start, parentId: repeat, data: {type: loop-start}}
    - {id: add, parentId: repeat, data: {type: assigner, version: '2', items: [{variable_selector: [repeat, seen], operation: 'append', input_type: variable, value: [start, q]}]}}
    - {id: end, data: {type: end, outputs: [{variable: seen, value_selector: [repeat, seen]}]}}
    edges:
    - {source: start, target: repeat}
    - {source: repeat, target: end}
    - {source: repeat_start, target: add}
