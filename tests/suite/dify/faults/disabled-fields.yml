# Fields that are turned off keep stale selectors, and notes are no nodes.
# near miss: enabled: true => enabled: false
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: note, type: custom-note, data: {type: '', text: '{{#gone.text#}}'}}
    - {id: ask, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: '{{#context#}}'}], desc: '{{#gone.text#}}',
        vision: {enabled: false, configs: {variable_selector: [gone, files]}},
        context: {enabled: true, variable_selector: [gone, result]}}}  # expect: undefined-variable
    - {id: either, data: {type: variable-aggregator, output_type: string, variables: [[ask, text]],
        advanced_settings: {group_enabled: false, groups: [{group_name: g, output_type: string, variables: [[gone, text]]}]}}}
    - {id: end, data: {type: end, outputs: [{variable: text, value_selector: [either, output]}]}}
    edges:
    - {source: start, target: ask}
    - {source: ask, target: either}
    - {source: either, target: end}
