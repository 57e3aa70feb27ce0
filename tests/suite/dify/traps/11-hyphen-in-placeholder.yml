# A placeholder cannot name an id with a hyphen.
# near miss: my-text => my_text
kind: app
app: {mode: advanced-chat}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: my-text, data: {type: template-transform, template: 'x', variables: []}}
    - {id: answer, data: {type: answer, answer: '{{#my-text.output#}}'}}  # expect: bad-template
    edges:
    - {source: start, target: my-text}
    - {source: my-text, target: answer}
