# The body yields lists, and nothing says whether to flatten them.
# near miss: start_node_id: each_start => start_node_id: each_start, flatten_output: false
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: parts, type: 'array[string]'}]}}
    - {id: each, data: {type: iteration, iterator_selector: [split, parts], output_selector: [words, found], start_node_id: each_start}}  # expect: surprising-value
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: words, parentId: each, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: found, type: 'array[string]'}]}}
    - {id: end, data: {type: end, outputs: [{variable: all, value_selector: [each, output]}]}}
    edges:
    - {source: start, target: split}
    - {source: split, target: each}
    - {source: each, target: end}
    - {source: each_start, target: words}
