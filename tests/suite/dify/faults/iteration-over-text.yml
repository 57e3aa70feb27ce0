# A model gives text, not a list.
# near miss: type: llm, => type: document-extractor, variable_selector: [start, q],
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}]}}
    - {id: each, data: {type: iteration, iterator_selector: [split, text], output_selector: [each, item], start_node_id: each_start}}  # expect: type-mismatch
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: end, data: {type: end, outputs: [{variable: all, value_selector: [each, output]}]}}
    edges:
    - {source: start, target: split}
    - {source: split, target: each}
    - {source: each, target: end}
