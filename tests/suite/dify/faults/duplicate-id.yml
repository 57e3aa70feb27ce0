# Two nodes have one id.
# near miss: a, data: {type: template-transform, template: 'y' => b, type: custom-note, data: {template: 'y'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: a, data: {type: template-transform, template: 'y', variables: []}}  # expect: duplicate-id
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [a, output]}]}}
    edges:
    - {source: start, target: a}
    - {source: a, target: end}
