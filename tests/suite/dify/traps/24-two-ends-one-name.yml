# Two end nodes both run and give the same output.
# The engine's run differs from one time to the next.
# near miss: variable: out, value_selector: [b => variable: more, value_selector: [b
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: a, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, data: {type: template-transform, template: 'y', variables: []}}
    - {id: one, data: {type: end, outputs: [{variable: out, value_selector: [a, output]}]}}
    - {id: two, data: {type: end, outputs: [{variable: out, value_selector: [b, output]}]}}  # expect: parallel-conflict
    edges:
    - {source: start, target: a}
    - {source: a, target: one}
    - {source: start, target: b}
    - {source: b, target: two}
