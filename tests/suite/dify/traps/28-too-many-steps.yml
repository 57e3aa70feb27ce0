# A hundred rounds of six nodes pass the limit of 500 steps.
# near miss: loop_count: 100 => loop_count: 80
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: repeat, data: {type: loop, loop_count: 100, start_node_id: repeat_start, logical_operator: and,  # expect: step-limit
        loop_variables: [],
        break_conditions: []}}
    - {id: repeat_start, parentId: repeat, data: {type: loop-start}}
    - {id: a, parentId: repeat, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, parentId: repeat, data: {type: template-transform, template: 'x', variables: []}}
    - {id: c, parentId: repeat, data: {type: template-transform, template: 'x', variables: []}}
    - {id: d, parentId: repeat, data: {type: template-transform, template: 'x', variables: []}}
    - {id: e, parentId: repeat, data: {type: template-transform, template: 'x', variables: []}}
    - {id: f, parentId: repeat, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: repeat}
    - {source: repeat, target: end}
    - {source: repeat_start, target: a}
    - {source: a, target: b}
    - {source: b, target: c}
    - {source: c, target: d}
    - {source: d, target: e}
    - {source: e, target: f}
