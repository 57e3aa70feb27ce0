# A node that was moved out of a deleted loop still names it.
# near miss: , loop_id: gone => , isInLoop: false
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: moved, data: {type: template-transform, template: x, variables: [], loop_id: gone}}  # expect: invalid-node
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [moved, output]}]}}
    edges:
    - {source: start, target: moved}
    - {source: moved, target: end}
