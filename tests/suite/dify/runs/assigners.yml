# Every operation of both versions.
kind: app
app: {mode: advanced-chat}
workflow:
  conversation_variables:
  - {name: n, value_type: 'number', value: 0}
  - {name: text, value_type: 'string', value: old}
  - {name: all, value_type: 'array[string]', value: [a]}
  - {name: o, value_type: 'object', value: {}}
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: v, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: s, type: 'string'}, {name: n, type: 'number'}, {name: b, type: 'boolean'}, {name: o, type: 'object'}, {name: ls, type: 'array[string]'}, {name: ln, type: 'array[number]'}, {name: lo, type: 'array[object]'}, {name: lb, type: 'array[boolean]'}]}}
    - {id: new, data: {type: assigner, version: '2', items: [{variable_selector: [conversation, n], operation: 'set', input_type: constant, value: 9},
        {variable_selector: [conversation, n], operation: '/=', input_type: constant, value: 2},
        {variable_selector: [conversation, n], operation: '-=', input_type: constant, value: 1},
        {variable_selector: [conversation, all], operation: 'append', input_type: variable, value: [v, s]},
        {variable_selector: [conversation, all], operation: 'extend', input_type: variable, value: [v, ls]},
        {variable_selector: [conversation, all], operation: 'remove-last', input_type: variable, value: null},
        {variable_selector: [conversation, o], operation: 'set', input_type: constant, value: '{"k": 1}'},
        {variable_selector: [conversation, text], operation: 'clear', input_type: variable, value: null}]}}
    - {id: old, data: {type: assigner, assigned_variable_selector: [conversation, all], write_mode: append, input_variable_selector: [start, sys.query]}}
    - {id: answer, data: {type: answer, answer: '{{#conversation.n#}}|{{#conversation.all#}}|{{#conversation.o#}}|{{#conversation.text#}}'}}
    edges:
    - {source: start, target: v}
    - {source: v, target: new}
    - {source: new, target: old}
    - {source: old, target: answer}
