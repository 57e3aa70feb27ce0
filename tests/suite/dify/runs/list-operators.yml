# Filters, order, limits and extraction.
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: v, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: s, type: 'string'}, {name: n, type: 'number'}, {name: b, type: 'boolean'}, {name: o, type: 'object'}, {name: ls, type: 'array[string]'}, {name: ln, type: 'array[number]'}, {name: lo, type: 'array[object]'}, {name: lb, type: 'array[boolean]'}]}}
    - {id: a, data: {type: list-operator, variable: [v, ls], filter_by: {enabled: true, conditions: [{comparison_operator: not contains, value: some}]},
        order_by: {enabled: true, value: desc}, limit: {enabled: true, size: 2}, extract_by: {enabled: false, serial: '1'}}}
    - {id: b, data: {type: list-operator, variable: [v, ln], filter_by: {enabled: true, conditions: [{comparison_operator: '≥', value: '1'}]},
        order_by: {enabled: true, value: asc}, limit: {enabled: true, size: -1}, extract_by: {enabled: false, serial: '1'}}}
    - {id: c, data: {type: list-operator, variable: [v, ln], filter_by: {enabled: true, conditions: []},
        order_by: {enabled: true, value: asc}, limit: {enabled: true, size: 5}, extract_by: {enabled: true, serial: '1'}}}
    - {id: d, data: {type: list-operator, variable: [v, lb], filter_by: {enabled: true, conditions: [{comparison_operator: is, value: true}]},
        order_by: {enabled: true, value: asc}, limit: {enabled: true, size: 5}, extract_by: {enabled: false, serial: '1'}}}
    - {id: end, data: {type: end, outputs: [{variable: a, value_selector: [a, result]}, {variable: first, value_selector: [a, first_record]}, {variable: b, value_selector: [b, result]}, {variable: last, value_selector: [b, last_record]}, {variable: c, value_selector: [c, result]}, {variable: d, value_selector: [d, result]}]}}
    edges:
    - {source: start, target: v}
    - {source: v, target: a}
    - {source: a, target: b}
    - {source: b, target: c}
    - {source: c, target: d}
    - {source: d, target: end}
