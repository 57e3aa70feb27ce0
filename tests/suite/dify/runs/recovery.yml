# Fail branches and default values, joined again.
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: a, data: {type: llm, model: {name: m}, prompt_template: [{role: user, text: 'Hello'}], error_strategy: fail-branch}}
    - {id: ok, data: {type: template-transform, template: '{{ t }}', variables: [{variable: t, value_selector: [a, text]}]}}
    - {id: sorry, data: {type: template-transform, template: '{{ m }} {{ t }}', variables: [{variable: m, value_selector: [a, error_message]}, {variable: t, value_selector: [a, error_type]}]}}
    - {id: either, data: {type: variable-aggregator, output_type: string, variables: [[ok, output], [sorry, output]]}}
    - {id: b, data: {type: code, error_strategy: default-value,
        default_value: [{key: n, type: number, value: '3'}, {key: l, type: 'array[string]', value: '["x"]'}],
        code_language: python3, variables: [], outputs: {n: {type: 'number'}, l: {type: 'array[string]'}},
        code: "def main():\n  return {'n': 1, 'l': []}"}}
    - {id: text, data: {type: template-transform, template: '{{ n }}', variables: [{variable: n, value_selector: [b, n]}]}}
    - {id: end, data: {type: end, outputs: [{variable: out, value_selector: [either, output]}, {variable: n, value_selector: [text, output]}, {variable: l, value_selector: [b, l]}, {variable: why, value_selector: [b, error_message]}]}}
    edges:
    - {source: start, target: a}
    - {source: a, target: ok}
    - {source: ok, target: either}
    - {source: either, target: end}
    - {source: a, sourceHandle: fail-branch, target: sorry}
    - {source: sorry, target: either}
    - {source: start, target: b}
    - {source: b, target: text}
    - {source: text, target: end}
