- id: wfc
  name: wfc check
  description: Finds the faults in ELITEA, Dify, Flowise and .wf workflows. Builds wfc, which needs a C compiler.
  language: rust
  entry: wfc check --only-workflows
  files: (?i)\.(wf|ya?ml|json|md)$
  require_serial: true

- id: wfc-installed
  name: wfc check
  description: The same, with the wfc that is on the PATH.
  language: system
  entry: wfc check --only-workflows
  files: (?i)\.(wf|ya?ml|json|md)$
  require_serial: true
