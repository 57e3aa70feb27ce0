# Operations that the variable or the input does not allow.
# near miss: '1' => 1
# near miss: n], operation: 'append' => all], operation: 'append'
# near miss: 'set' => 'over-write'
kind: app
app: {mode: advanced-chat}
workflow:
  conversation_variables:
  - {name: n, value_type: 'number', value: 0}
  - {name: text, value_type: 'string', value: ''}
  - {name: all, value_type: 'array[string]', value: []}
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: write, data: {type: assigner, version: '2', items: [{variable_selector: [conversation, n], operation: '+=', input_type: constant, value: '1'},  # expect: type-mismatch
        {variable_selector: [conversation, n], operation: 'append', input_type: variable, value: [start, q]},  # expect: type-mismatch
        {variable_selector: [conversation, text], operation: 'set', input_type: variable, value: [start, q]}]}}  # expect: invalid-node
    - {id: answer, data: {type: answer, answer: 'done'}}
    edges:
    - {source: start, target: write}
    - {source: write, target: answer}
