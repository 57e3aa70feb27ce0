name: wfc
description: Finds the faults in ELITEA, Dify, Flowise and .wf workflows
branding:
  icon: repeat
  color: blue

inputs:
  paths:
    description: Files and folders to check, one a line
    default: .
  args:
    description: More flags for `wfc check`, split at white space
    default: ""
  sarif-file:
    description: Write SARIF to this file, in place of annotations
    default: ""

runs:
  using: composite
  steps:
    - id: source
      name: Name this version of wfc
      shell: bash
      run: |
        command -v wfc >/dev/null && exit
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.toml Cargo.lock grammar spec src -type f | sort | xargs cat | git hash-object --stdin)
        echo "digest=$digest" >>"$GITHUB_OUTPUT"

    - id: cache
      if: steps.source.outputs.digest != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/wfc
        key: wfc-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}

    - name: Build wfc
      if: steps.source.outputs.digest != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        rustup toolchain install 1.95 --profile minimal --no-self-update
        cargo +1.95 install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/wfc"

    # Saved here and not after the job, which findings fail.
    - if: steps.source.outputs.digest != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/wfc
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: wfc check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        wfc=$(command -v wfc || echo "$RUNNER_TEMP/wfc/bin/wfc")
        read -r -d '' -a arguments <<<"$ARGS" || true
        arguments+=(--)
        while IFS= read -r path; do
          if [ -n "$path" ]; then arguments+=("$path"); fi
        done <<<"$PATHS"
        if [ -n "$SARIF_FILE" ]; then
          "$wfc" check --format sarif "${arguments[@]}" >"$SARIF_FILE"
        else
          "$wfc" check --format github "${arguments[@]}"
        fi
