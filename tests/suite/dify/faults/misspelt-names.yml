# Slips in an output, an edge, a type and a placeholder.
# near miss: txet => text
# near miss: {{draft.text}} => {{#draft.text#}}
# near miss: _transform => -transform
# near miss: shaep => one
kind: app
app: {mode: advanced-chat}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: draft, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}]}}
    - {id: shape, data: {type: template_transform, template: x, variables: []}}  # expect: invalid-node
    - {id: one, data: {type: answer, answer: '{{#draft.txet#}}'}}  # expect: undefined-variable
    - {id: two, data: {type: answer, answer: '{{draft.text}}'}}  # expect: bad-template
    edges:
    - {source: start, target: draft}
    - {source: draft, target: shape}
    - {source: shape, target: one}
    - {source: one, target: two}
    - {source: draft, target: shaep}  # expect: unknown-target
