# The node that is read is not in the graph.
# near miss: [gone, => [a,
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [gone, output]}]}}  # expect: undefined-variable
    edges:
    - {source: start, target: a}
    - {source: a, target: end}
