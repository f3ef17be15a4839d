name: pebt
description: Fails a change that makes benchmarks dearer, and names the line
inputs:
  command:
    description: What runs the benchmarks. Options of `pebt bench` may come first
    required: true
  build:
    description: Shell commands that build them in a fresh checkout
    default: ""
  threshold:
    description: The least rise that fails, in percent
    default: "5"
  diff-options:
    description: More options for `pebt diff`
    default: ""
  base:
    description: The full hash of the commit to compare with, if not the first parent
    default: ""
  artifact:
    description: The name under which the traces and the report are kept
    default: pebt
runs:
  using: composite
  steps:
    - id: pebt
      shell: bash
      run: echo "key=$("$GITHUB_ACTION_PATH/action/install" --key)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/pebt
        key: ${{ steps.pebt.outputs.key }}
    - shell: bash
      run: |
        "$GITHUB_ACTION_PATH/action/install" "$RUNNER_TEMP/pebt"
        echo "$RUNNER_TEMP/pebt/bin" >>"$GITHUB_PATH"
    # It is saved at once, since a job that finds a regression fails, and would save nothing.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/pebt
        key: ${{ steps.pebt.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/action/gate" "$RUNNER_TEMP/pebt-results"'
      env:
        PEBT_COMMAND: ${{ inputs.command }}
        PEBT_BUILD: ${{ inputs.build }}
        PEBT_THRESHOLD: ${{ inputs.threshold }}
        PEBT_DIFF_OPTIONS: ${{ inputs.diff-options }}
        PEBT_BASE: ${{ inputs.base }}
    - if: ${{ !cancelled() }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/pebt-results
