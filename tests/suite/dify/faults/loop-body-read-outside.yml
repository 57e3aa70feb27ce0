# A node of a loop's body is read after it.
# near miss: [inner, output] => [repeat, n]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: repeat, data: {type: loop, loop_count: 2, start_node_id: repeat_start, logical_operator: and,
        loop_variables: [{label: n, var_type: 'number', value_type: constant, value: '0'}],
        break_conditions: []}}
    - {id: repeat_start, parentId: repeat, data: {type: loop-start}}
    - {id: inner, parentId: repeat, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [inner, output]}]}}  # expect: scope-leak
    edges:
    - {source: start, target: repeat}
    - {source: repeat, target: end}
    - {source: repeat_start, target: inner}
