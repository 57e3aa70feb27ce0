# The first assigner writes a null, and the second passes over it.
kind: app
app: {mode: advanced-chat}
workflow:
  conversation_variables:
  - {name: none, value_type: 'array[string]', value: []}
  - {name: a, value_type: 'string', value: x}
  - {name: b, value_type: 'string', value: kept}
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: pick, data: {type: list-operator, variable: [conversation, none], filter_by: {}, order_by: {}, limit: {}}}
    - {id: new, data: {type: assigner, version: '2', items: [{variable_selector: [conversation, b], operation: 'over-write', input_type: variable, value: [pick, first_record]}]}}
    - {id: old, data: {type: assigner, assigned_variable_selector: [conversation, a], write_mode: over-write, input_variable_selector: [pick, first_record]}}
    - {id: check, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [conversation, a], comparison_operator: 'contains', value: 'x'}]},
        {case_id: case2, logical_operator: and, conditions: [{variable_selector: [conversation, a], comparison_operator: 'is not', value: 'x'}]}]}}
    - {id: answer, data: {type: answer, answer: '{{#conversation.b#}}'}}
    edges:
    - {source: start, target: pick}
    - {source: pick, target: new}
    - {source: new, target: old}
    - {source: old, target: check}
    - {source: check, sourceHandle: 'false', target: answer}
