# One path through `main` returns nothing.
# near miss: if q: => if True:
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: count, data: {type: code, code_language: python3, variables: [{variable: q, value_selector: [start, q]}], outputs: {n: {type: 'number'}},
        code: "def main(q):\n  if q:\n    return {'n': 1}"}}  # expect: lost-output
    - {id: end, data: {type: end, outputs: [{variable: n, value_selector: [count, n]}]}}
    edges:
    - {source: start, target: count}
    - {source: count, target: end}
