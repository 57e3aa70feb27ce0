# Reserved names that this app does not have.
# near miss: KYE => KEY
# near miss: [conversation, seen] => [start, q]
# near miss: [sys, query] => [sys, user_id]
kind: app
app: {mode: workflow}
workflow:
  environment_variables:
  - {name: KEY, value_type: 'string', value: k}
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: one, data: {type: end, outputs: [{variable: key, value_selector: [env, KYE]}]}}  # expect: undefined-variable
    - {id: two, data: {type: end, outputs: [{variable: seen, value_selector: [conversation, seen]}]}}  # expect: undefined-variable
    - {id: three, data: {type: end, outputs: [{variable: query, value_selector: [sys, query]}]}}  # expect: undefined-variable
    edges:
    - {source: start, target: one}
    - {source: start, target: two}
    - {source: start, target: three}
