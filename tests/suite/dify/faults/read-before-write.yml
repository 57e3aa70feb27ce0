# A node reads one that follows it.
# near miss: [b, output] => [start, q]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: a, data: {type: template-transform, template: '{{ v }}', variables: [{variable: v, value_selector: [b, output]}]}}  # expect: undefined-variable
    - {id: b, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [a, output]}]}}
    edges:
    - {source: start, target: a}
    - {source: a, target: b}
    - {source: b, target: end}
