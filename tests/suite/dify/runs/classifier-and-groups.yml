# A classifier, an old if-else, and an aggregator with groups.
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: sort, data: {type: question-classifier, model: {name: m}, query_variable_selector: [start, q], classes: [{id: a, name: Bills}, {id: b, name: Bugs}, {id: c, name: Other}]}}
    - {id: x, data: {type: template-transform, template: 'X', variables: []}}
    - {id: old, data: {type: if-else, logical_operator: or, conditions: [{variable_selector: [start, q], comparison_operator: 'is', value: 'go'}, {variable_selector: [start, q], comparison_operator: 'empty'}]}}
    - {id: z, data: {type: template-transform, template: 'Z', variables: []}}
    - {id: either, data: {type: variable-aggregator, output_type: string, variables: [], advanced_settings: {group_enabled: true, groups: [
        {group_name: G, output_type: string, variables: [[x, output], [z, output]]},
        {group_name: H, output_type: string, variables: [[z, output]]}]}}}
    - {id: end, data: {type: end, outputs: [{variable: g, value_selector: [either, G, output]}, {variable: h, value_selector: [either, H, output]}, {variable: name, value_selector: [sort, class_name]}]}}
    edges:
    - {source: start, target: sort}
    - {source: sort, sourceHandle: a, target: x}
    - {source: x, target: either}
    - {source: either, target: end}
    - {source: sort, sourceHandle: b, target: old}
    - {source: old, sourceHandle: 'true', target: z}
    - {source: z, target: either}
    - {source: old, sourceHandle: 'false', target: either}
