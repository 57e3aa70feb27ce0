# A required parameter with no default has no value.
# near miss: value: '' => value: '{{#start.q#}}'
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: search, data: {type: tool, provider_name: web, tool_name: search,
        paramSchemas: [{name: query, required: true, default: null}, {name: limit, required: true, default: 5}],
        tool_parameters: {query: {type: mixed, value: ''}}}}  # expect: unmapped-parameter
    - {id: end, data: {type: end, outputs: [{variable: text, value_selector: [search, text]}]}}
    edges:
    - {source: start, target: search}
    - {source: search, target: end}
