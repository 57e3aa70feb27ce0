# The same inside a body, where the editor does not look.
# near miss: source: each_start, target: last => source: each_start, target: stray
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: parts, type: 'array[string]'}]}}
    - {id: each, data: {type: iteration, iterator_selector: [split, parts], output_selector: [last, output], start_node_id: each_start}}
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: stray, parentId: each, data: {type: template-transform, template: 'x', variables: []}}  # expect: unreachable-node
    - {id: last, parentId: each, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: all, value_selector: [each, output]}]}}
    edges:
    - {source: start, target: split}
    - {source: split, target: each}
    - {source: each, target: end}
    - {source: each_start, target: last}
    - {source: stray, target: last}  # expect: join-never-fires
