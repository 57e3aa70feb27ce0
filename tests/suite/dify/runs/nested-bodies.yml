# A loop inside a parallel iteration inside a loop, with a break node and writes at each level.
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: v, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: s, type: 'string'}, {name: n, type: 'number'}, {name: b, type: 'boolean'}, {name: o, type: 'object'}, {name: ls, type: 'array[string]'}, {name: ln, type: 'array[number]'}, {name: lo, type: 'array[object]'}, {name: lb, type: 'array[boolean]'}]}}
    - {id: outer, data: {type: loop, loop_count: 5, start_node_id: outer_start, logical_operator: and,
        loop_variables: [{label: n, var_type: 'number', value_type: constant, value: 0}, {label: all, var_type: 'array[number]', value_type: constant, value: '[5]'}],
        break_conditions: [{variable_selector: [outer, n], comparison_operator: '≥', value: '2'}]}}
    - {id: outer_start, parentId: outer, data: {type: loop-start}}
    - {id: each, parentId: outer, data: {type: iteration, iterator_selector: [v, ln], output_selector: [inner, sum], start_node_id: each_start, is_parallel: true, parallel_nums: 2}}
    - {id: each_start, parentId: each, data: {type: iteration-start}}
    - {id: inner, parentId: each, data: {type: loop, loop_count: 3, start_node_id: inner_start, logical_operator: and,
        loop_variables: [{label: sum, var_type: 'number', value_type: variable, value: [each, item]}],
        break_conditions: []}}
    - {id: inner_start, parentId: inner, data: {type: loop-start}}
    - {id: double, parentId: inner, data: {type: assigner, version: '2', items: [{variable_selector: [inner, sum], operation: '*=', input_type: constant, value: 2},
        {variable_selector: [inner, sum], operation: '+=', input_type: constant, value: 1}]}}
    - {id: big, parentId: inner, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [inner, sum], comparison_operator: '>', value: '7'}]}]}}
    - {id: stop, parentId: inner, data: {type: loop-end}}
    - {id: also, parentId: inner, data: {type: template-transform, template: 'x', variables: []}}
    - {id: keep, parentId: outer, data: {type: assigner, version: '2', items: [{variable_selector: [outer, all], operation: 'extend', input_type: variable, value: [each, output]},
        {variable_selector: [outer, all], operation: 'remove-first', input_type: variable, value: null},
        {variable_selector: [outer, n], operation: '+=', input_type: constant, value: 1}]}}
    - {id: end, data: {type: end, outputs: [{variable: all, value_selector: [outer, all]}, {variable: rounds, value_selector: [outer, loop_round]}]}}
    edges:
    - {source: start, target: v}
    - {source: v, target: outer}
    - {source: outer, target: end}
    - {source: outer_start, target: each}
    - {source: each, target: keep}
    - {source: each_start, target: inner}
    - {source: inner_start, target: double}
    - {source: double, target: big}
    - {source: big, sourceHandle: 'true', target: stop}
    - {source: double, target: also}
