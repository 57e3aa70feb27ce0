# An iteration writes a conversation variable.
# near miss: id: count, parentId: each, => id: count,
# near miss: source: each_start, target: count => source: each, target: count
kind: app
app: {mode: advanced-chat}
workflow:
  conversation_variables:
  - {name: seen, value_type: 'number', value: 0}
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: parts, type: 'array[string]'}]}}
    - {id: each, data: {type: iteration, iterator_selector: [split, parts], output_selector: [each, item], start_node_id: each_start}}
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: count, parentId: each, data: {type: assigner, version: '2', items: [{variable_selector: [conversation, seen], operation: '+=', input_type: constant, value: 1}]}}  # expect: scope-leak
    - {id: answer, data: {type: answer, answer: '{{#conversation.seen#}}'}}
    edges:
    - {source: start, target: split}
    - {source: split, target: each}
    - {source: each, target: answer}
    - {source: each_start, target: count}
