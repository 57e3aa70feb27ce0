# `main` takes another name than the node gives.
# near miss: variable: query => variable: text
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: count, data: {type: code, code_language: python3, variables: [{variable: query, value_selector: [start, q]}], outputs: {n: {type: 'number'}},
        code: "def main(text):\n  return {'n': len(text)}"}}  # expect: missing-input
    - {id: end, data: {type: end, outputs: [{variable: n, value_selector: [count, n]}]}}
    edges:
    - {source: start, target: count}
    - {source: count, target: end}
