# Answers inside an iteration and a loop.
kind: app
app: {mode: advanced-chat}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: v, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: s, type: 'string'}, {name: n, type: 'number'}, {name: b, type: 'boolean'}, {name: o, type: 'object'}, {name: ls, type: 'array[string]'}, {name: ln, type: 'array[number]'}, {name: lo, type: 'array[object]'}, {name: lb, type: 'array[boolean]'}]}}
    - {id: hello, data: {type: answer, answer: 'first '}}
    - {id: each, data: {type: iteration, iterator_selector: [v, ls], output_selector: [say, answer], start_node_id: each_start}}
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: say, parentId: each, data: {type: answer, answer: '{{#each.index#}}: {{#each.item#}} '}}
    - {id: repeat, data: {type: loop, loop_count: 2, start_node_id: repeat_start, logical_operator: and,
        loop_variables: [{label: n, var_type: 'number', value_type: constant, value: '0'}],
        break_conditions: []}}
    - {id: repeat_start, parentId: repeat, data: {type: loop-start}}
    - {id: step, parentId: repeat, data: {type: assigner, version: '2', items: [{variable_selector: [repeat, n], operation: '+=', input_type: constant, value: 1}]}}
    - {id: tell, parentId: repeat, data: {type: answer, answer: 'round {{#repeat.n#}} '}}
    - {id: answer, data: {type: answer, answer: '{{#each.output#}}'}}
    edges:
    - {source: start, target: v}
    - {source: v, target: hello}
    - {source: hello, target: each}
    - {source: each, target: repeat}
    - {source: repeat, target: answer}
    - {source: each_start, target: say}
    - {source: repeat_start, target: step}
    - {source: step, target: tell}
