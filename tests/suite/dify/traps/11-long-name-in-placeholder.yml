# A placeholder cannot name an output of more than 30 characters.
# near miss: _one_characters => _characters
kind: app
app: {mode: advanced-chat}
workflow:
  graph:
    nodes:
    - {id: start, data: {type: start, variables: [{variable: a_name_of_thirty_one_characters, label: a_name_of_thirty_one_characters, type: paragraph, required: true}]}}
    - {id: answer, data: {type: answer, answer: '{{#start.a_name_of_thirty_one_characters#}}'}}  # expect: bad-template
    edges:
    - {source: start, target: answer}
