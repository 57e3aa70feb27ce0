# Splits a request into topics, writes a note on each, and polishes the whole until a model approves.
kind: app
version: 0.4.0
app:
  name: Briefing
  mode: workflow
workflow:
  graph:
    nodes:
      - id: start
        data:
          type: start
          title: Start
          variables:
            - {variable: request, label: Request, type: paragraph, required: true}
      - id: plan
        data:
          type: parameter-extractor
          title: Plan
          model: {provider: openai, name: gpt-4o-mini, mode: chat}
          reasoning_mode: prompt
          query: [start, request]
          parameters:
            - {name: topics, type: 'array[string]', required: true, description: The topics to cover}
      - id: each
        data:
          type: iteration
          title: Each topic
          iterator_selector: [plan, topics]
          output_selector: [note, text]
          start_node_id: each_start
          is_parallel: true
      - id: each_start
        parentId: each
        data: {type: iteration-start}
      - id: note
        parentId: each
        data:
          type: llm
          title: Write note
          model: {provider: openai, name: gpt-4o-mini, mode: chat}
          context: {enabled: false}
          prompt_template:
            - {role: user, text: 'Write one sentence on {{#each.item#}}.'}
      - id: join
        data:
          type: template-transform
          title: Join notes
          template: "{{ notes | join(' ') }}"
          variables:
            - {variable: notes, value_selector: [each, output]}
      - id: polish
        data:
          type: loop
          title: Polish
          loop_count: 3
          start_node_id: polish_start
          logical_operator: and
          loop_variables:
            - {label: draft, var_type: string, value_type: variable, value: [join, output]}
          break_conditions:
            - {variable_selector: [edit, text], comparison_operator: is, value: APPROVED}
      - id: polish_start
        parentId: polish
        data: {type: loop-start}
      - id: edit
        parentId: polish
        data:
          type: llm
          title: Edit
          model: {provider: openai, name: gpt-4o-mini, mode: chat}
          context: {enabled: false}
          prompt_template:
            - {role: user, text: 'Improve this text, or answer APPROVED: {{#polish.draft#}}'}
      - id: changed
        parentId: polish
        data:
          type: if-else
          title: Edited?
          cases:
            - case_id: 'true'
              logical_operator: and
              conditions:
                - {variable_selector: [edit, text], comparison_operator: is not, value: APPROVED}
      - id: keep
        parentId: polish
        data:
          type: assigner
          title: Keep the edit
          version: '2'
          items:
            - {variable_selector: [polish, draft], operation: over-write, input_type: variable, value: [edit, text]}
      - id: end
        data:
          type: end
          title: End
          outputs:
            - {variable: briefing, value_selector: [polish, draft]}
    edges:
      - {source: start, target: plan}
      - {source: plan, target: each}
      - {source: each_start, target: note}
      - {source: each, target: join}
      - {source: join, target: polish}
      - {source: polish_start, target: edit}
      - {source: edit, target: changed}
      - {source: changed, sourceHandle: 'true', target: keep}
      - {source: polish, target: end}
