# Each type of value, in an answer, a template and a condition.
kind: app
app: {mode: advanced-chat}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: q, label: q, type: paragraph, required: true}]}}
    - {id: v, data: {type: parameter-extractor, model: {name: m}, query: [start, q], parameters: [{name: s, type: 'string'}, {name: n, type: 'number'}, {name: b, type: 'boolean'}, {name: o, type: 'object'}, {name: ls, type: 'array[string]'}, {name: ln, type: 'array[number]'}, {name: lo, type: 'array[object]'}, {name: lb, type: 'array[boolean]'}]}}
    - {id: answer, data: {type: answer, answer: '{{#v.s#}}|{{#v.n#}}|{{#v.b#}}|{{#v.o#}}|{{#v.ls#}}|{{#v.ln#}}|{{#v.lo#}}|{{#v.lb#}}|{{#v.o.n#}}|{{#v.o.nothing#}}{{#sys.files#}}{{{#v.s#}}}'}}
    - {id: shape, data: {type: template-transform, template: '{{ o }} {{ ls }} {{ b }} {{ none }}', variables: [{variable: o, value_selector: [v, o]}, {variable: ls, value_selector: [v, ls]}, {variable: b, value_selector: [v, b]}, {variable: none, value_selector: [v, o, nothing]}]}}
    - {id: more, data: {type: answer, answer: '{{#shape.output#}}'}}
    edges:
    - {source: start, target: v}
    - {source: v, target: answer}
    - {source: answer, target: shape}
    - {source: shape, target: more}
