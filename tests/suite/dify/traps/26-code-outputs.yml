# `main` returns fewer keys than the node declares.
# near miss: len(text)} => len(text), 'words': 1}
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: count, data: {type: code, code_language: python3, variables: [{variable: text, value_selector: [start, q]}], outputs: {n: {type: 'number'}, words: {type: 'number'}},  # expect: lost-output
        code: "def main(text):\n  return {'n': len(text)}"}}
    - {id: end, data: {type: end, outputs: [{variable: n, value_selector: [count, n]}]}}
    edges:
    - {source: start, target: count}
    - {source: count, target: end}
