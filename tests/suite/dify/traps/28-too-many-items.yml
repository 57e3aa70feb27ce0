# Whether an iteration passes the limit depends on its list.
# near miss: {id: split, data: {type: parameter-extractor, => {id: split, data: {type: code, code_language: python3, variables: [], outputs: {parts: {type: 'array[string]'}}, code: "def main():\x0a  return {'parts': ['a', 'b']}",
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: parts, type: 'array[string]'}]}}
    - {id: each, data: {type: iteration, iterator_selector: [split, parts], output_selector: [inner, output], start_node_id: each_start}}  # expect: step-limit
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: inner, parentId: each, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: all, value_selector: [each, output]}]}}
    edges:
    - {source: start, target: split}
    - {source: split, target: each}
    - {source: each, target: end}
    - {source: each_start, target: inner}
