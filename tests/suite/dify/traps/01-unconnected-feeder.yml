# A node that nothing leads to has an edge into a live node, which waits for ever.
# near miss: source: start, target: end => source: start, target: stray
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: stray, data: {type: template-transform, template: 'x', variables: []}}  # expect: unreachable-node
    - {id: end, data: {type: end, outputs: [{variable: q, value_selector: [start, q]}]}}
    edges:
    - {source: start, target: end}
    - {source: stray, target: end}  # expect: join-never-fires
