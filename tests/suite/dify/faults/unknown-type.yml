# A type that is newer than wfc may give any output.
# The engine's run differs, as it does not know the type either.
# near miss: type: hologram => type: tool, tool_name: hologram
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: new, data: {type: hologram}}  # expect: unknown-node-type
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [new, anything]}]}}
    edges:
    - {source: start, target: new}
    - {source: new, target: end}
