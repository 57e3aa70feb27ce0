# Programs that do not parse, have no `main`, or return the wrong type.
# near miss: main(: => main():
# near miss: run() => main()
# near miss: 'one' => 1
# near miss: main( ) => main(**given)
kind: app
app: {mode: workflow}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: a, data: {type: code, code_language: python3, variables: [], outputs: {},
        code: "def main(:\n  return {}"}}  # expect: syntax
    - {id: b, data: {type: code, code_language: python3, variables: [], outputs: {},
        code: "def run():\n  return {}"}}  # expect: invalid-node
    - {id: c, data: {type: code, code_language: javascript, variables: [{variable: q, value_selector: [start, q]}], outputs: {n: {type: 'number'}},
        code: "function main({q}) { return {n: 'one'} }"}}  # expect: type-mismatch
    - {id: d, data: {type: code, code_language: python3, variables: [{variable: q, value_selector: [start, q]}], outputs: {},  # expect: unknown-parameter
        code: "def main( ):\n  return {}"}}
    - {id: end, data: {type: end, outputs: [{variable: n, value_selector: [c, n]}]}}
    edges:
    - {source: start, target: a}
    - {source: a, target: b}
    - {source: b, target: c}
    - {source: c, target: d}
    - {source: d, target: end}
