# The break condition reads a node that a round may skip.
# near miss: source: check, sourceHandle: 'false', target: pass} => source: check, sourceHandle: 'false', target: pass}\n    - {source: pass, target: review}
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: repeat, data: {type: loop, loop_count: 5, start_node_id: repeat_start, logical_operator: and,
        loop_variables: [],
        break_conditions: [{variable_selector: [review, text], comparison_operator: 'contains', value: 'good'}]}}  # expect: undefined-variable
    - {id: repeat_start, parentId: repeat, data: {type: loop-start}}
    - {id: draft, parentId: repeat, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}]}}
    - {id: check, parentId: repeat, data: {type: if-else, cases: [{case_id: 'true', logical_operator: and, conditions: [{variable_selector: [draft, text], comparison_operator: 'contains', value: 'yes'}]}]}}
    - {id: review, parentId: repeat, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: '{{#draft.text#}}'}]}}
    - {id: pass, parentId: repeat, data: {type: template-transform, template: 'x', variables: []}}
    - {id: end, data: {type: end, outputs: [{variable: rounds, value_selector: [repeat, loop_round]}]}}
    edges:
    - {source: start, target: repeat}
    - {source: repeat, target: end}
    - {source: repeat_start, target: draft}
    - {source: draft, target: check}
    - {source: check, sourceHandle: 'true', target: review}
    - {source: check, sourceHandle: 'false', target: pass}
