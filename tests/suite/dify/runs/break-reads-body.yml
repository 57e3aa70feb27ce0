# A break condition that reads the body is false on entry, and one before it may not be.
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: repeat, data: {type: loop, loop_count: 3, start_node_id: repeat_start, logical_operator: or,
        loop_variables: [],
        break_conditions: [{variable_selector: [start, q], comparison_operator: 'is', value: 'skip'}, {variable_selector: [draft, text], comparison_operator: 'contains', value: 'good'}]}}
    - {id: repeat_start, parentId: repeat, data: {type: loop-start}}
    - {id: draft, parentId: repeat, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}]}}
    - {id: end, data: {type: end, outputs: [{variable: rounds, value_selector: [repeat, loop_round]}]}}
    edges:
    - {source: start, target: repeat}
    - {source: repeat, target: end}
    - {source: repeat_start, target: draft}
