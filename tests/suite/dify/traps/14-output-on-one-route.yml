# The iteration's output is on one route of its body.
# near miss: output_selector: [a, => output_selector: [either,
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: parts, type: 'array[string]'}]}}
    - {id: each, data: {type: iteration, iterator_selector: [split, parts], output_selector: [a, output], start_node_id: each_start, error_handle_mode: remove-abnormal-output}}  # expect: undefined-variable
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: check, parentId: each, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [each, item], comparison_operator: 'contains', value: 'yes'}]}]}}
    - {id: a, parentId: each, data: {type: template-transform, template: 'x', variables: []}}
    - {id: b, parentId: each, data: {type: template-transform, template: 'x', variables: []}}
    - {id: either, parentId: each, data: {type: variable-aggregator, output_type: string, variables: [[a, output], [b, output]]}}
    - {id: end, data: {type: end, outputs: [{variable: all, value_selector: [each, output]}]}}
    edges:
    - {source: start, target: split}
    - {source: split, target: each}
    - {source: each, target: end}
    - {source: each_start, target: check}
    - {source: check, sourceHandle: 'true', target: a}
    - {source: a, target: either}
    - {source: check, sourceHandle: 'false', target: b}
    - {source: b, target: either}
