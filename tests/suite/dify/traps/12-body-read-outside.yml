# The item and the nodes of a body are gone after the iteration.
# near miss: last, value_selector: [inner, => last, value_selector: [each,
# near miss: item, value_selector: [each, item] => item, value_selector: [each, output]
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: parts, type: 'array[string]'}]}}
    - {id: each, data: {type: iteration, iterator_selector: [split, parts], output_selector: [inner, output], start_node_id: each_start}}
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: inner, parentId: each, data: {type: template-transform, template: '{{ v }}', variables: [{variable: v, value_selector: [each, item]}]}}
    - {id: one, data: {type: end, outputs: [{variable: last, value_selector: [inner, output]}]}}  # expect: scope-leak
    - {id: two, data: {type: end, outputs: [{variable: item, value_selector: [each, item]}]}}  # expect: scope-leak
    edges:
    - {source: start, target: split}
    - {source: split, target: each}
    - {source: each, target: one}
    - {source: each, target: two}
    - {source: each_start, target: inner}
