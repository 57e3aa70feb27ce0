# Drafts an answer and has the model grade it, at most three times.
entry_point: draft
state:
  messages: {type: list}
  answer: {type: str}
  feedback: {type: str}
  score: {type: int}
  rounds: {type: int}
nodes:
  - id: draft
    type: llm
    input: [input, feedback]
    input_mapping:
      system: {type: fixed, value: Answer the customer in two sentences.}
      task: {type: fstring, value: "{input}\nFeedback so far: {feedback}"}
    output: [answer]
    transition: grade
  - id: grade
    type: llm
    input: [answer]
    input_mapping:
      system: {type: fixed, value: "Grade the answer from 1 to 10, and say what to improve."}
      task: {type: variable, value: answer}
    output: [score, feedback]
    structured_output: true
    transition: count
  - id: count
    type: state_modifier
    input: [rounds]
    template: "{{ rounds + 1 }}"
    output: [rounds]
    transition: again
  - id: again
    type: router
    input: [score, rounds]
    condition: "{% if score | int < 8 and rounds < 3 %}draft{% else %}send{% endif %}"
    routes: [draft, send]
    default_output: send
  - id: send
    type: state_modifier
    input: [answer]
    template: "{{ answer }}"
    output: [answer]
    transition: END
