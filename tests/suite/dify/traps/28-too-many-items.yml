# Whether an iteration passes the limit rests on its list, unless a list operator cuts that.
# near miss: enabled: false => enabled: true
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: parts, type: 'array[string]'}]}}
    - {id: few, data: {type: list-operator, variable: [split, parts], filter_by: {}, order_by: {}, limit: {enabled: false, size: 20}}}
    - {id: each, data: {type: iteration, iterator_selector: [few, result], output_selector: [inner, output], start_node_id: each_start}}  # expect: step-limit
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: inner, parentId: each, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: all, value_selector: [each, output]}]}}
    edges:
    - {source: start, target: split}
    - {source: split, target: few}
    - {source: few, target: each}
    - {source: each, target: end}
    - {source: each_start, target: inner}
