# An end node with no outputs throws away what came before.
# near miss: outputs: [] => outputs: [{variable: out, value_selector: [shape, output]}]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: shape, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: []}}  # expect: lost-output
    edges:
    - {source: start, target: shape}
    - {source: shape, target: end}
