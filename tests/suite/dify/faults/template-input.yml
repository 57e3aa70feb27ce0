# A template reads a name that it is not given.
# near miss: qeury }} => qeury | default(query) }}
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: shape, data: {type: template-transform, template: '{{ qeury }}', variables: [{variable: query, value_selector: [start, q]}]}}  # expect: missing-input
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [shape, output]}]}}
    edges:
    - {source: start, target: shape}
    - {source: shape, target: end}
