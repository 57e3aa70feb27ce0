# The node that is read runs beside its reader.
# The engine's run differs from one time to the next.
# near miss: source: start, target: b => source: a, target: b
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [a, output]}]}}  # expect: undefined-variable
    edges:
    - {source: start, target: a}
    - {source: start, target: b}
    - {source: b, target: end}
