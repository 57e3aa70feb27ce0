# The items of a list of texts are texts, so one case can cover another.
# near miss: value: 'not' => value: 'yes'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: split, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: parts, type: 'array[string]'}]}}
    - {id: each, data: {type: iteration, iterator_selector: [split, parts], output_selector: [each, item], start_node_id: each_start}}
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: check, parentId: each, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [each, item], comparison_operator: 'contains', value: 'no'}]},
        {case_id: case2, logical_operator: and, conditions: [{variable_selector: [each, item], comparison_operator: 'start with', value: 'not'}]}]}}  # expect: unreachable-route
    - {id: a, parentId: each, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: all, value_selector: [each, output]}]}}
    edges:
    - {source: start, target: split}
    - {source: split, target: each}
    - {source: each, target: end}
    - {source: each_start, target: check}
    - {source: check, sourceHandle: 'true', target: a}
    - {source: check, sourceHandle: case2, target: a}
    - {source: check, sourceHandle: 'false', target: a}
