# An item fails under each error mode.
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: v, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: s, type: 'string'}, {name: n, type: 'number'}, {name: b, type: 'boolean'}, {name: o, type: 'object'}, {name: ls, type: 'array[string]'}, {name: ln, type: 'array[number]'}, {name: lo, type: 'array[object]'}, {name: lb, type: 'array[boolean]'}]}}
    - {id: a, data: {type: iteration, iterator_selector: [v, ln], output_selector: [a_text, output], start_node_id: a_start, error_handle_mode: continue-on-error}}
    - {id: a_start, parentId: a, data: {type: iteration-start}}
    - {id: a_text, parentId: a, data: {type: template-transform, template: '{{ 7 // n }}', variables: [{variable: n, value_selector: [a, item]}]}}
    - {id: b, data: {type: iteration, iterator_selector: [v, ln], output_selector: [b_text, output], start_node_id: b_start, error_handle_mode: remove-abnormal-output}}
    - {id: b_start, parentId: b, data: {type: iteration-start}}
    - {id: b_text, parentId: b, data: {type: template-transform, template: '{{ 7 // n }}', variables: [{variable: n, value_selector: [b, item]}]}}
    - {id: c, data: {type: iteration, iterator_selector: [v, ls], output_selector: [v, ln], start_node_id: c_start}}
    - {id: c_start, parentId: c, data: {type: iteration-start}}
    - {id: d, data: {type: iteration, iterator_selector: [v, ls], output_selector: [v, ln], start_node_id: d_start, flatten_output: false}}
    - {id: d_start, parentId: d, data: {type: iteration-start}}
    - {id: end, data: {type: end, outputs: [{variable: a, value_selector: [a, output]}, {variable: b, value_selector: [b, output]}, {variable: c, value_selector: [c, output]}, {variable: d, value_selector: [d, output]}]}}
    edges:
    - {source: start, target: v}
    - {source: v, target: a}
    - {source: a, target: b}
    - {source: b, target: c}
    - {source: c, target: d}
    - {source: d, target: end}
    - {source: a_start, target: a_text}
    - {source: b_start, target: b_text}
