name: objanim
description: Checks and tests an X-Plane aircraft or scenery pack, and says what a pull request changes in it

inputs:
  path:
    description: The folder of the project
    default: .
  wiring:
    description: Whether to operate every control and explore, which takes minutes for an airliner
    default: "false"
  scripts:
    description: Whether the summary of a pull request compares what the scripts do
    default: "true"
  show-pictures:
    description: Whether to push the summary's pictures to a ref of their own, so that it can show them. It needs the permission to write contents.
    default: "false"

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        echo "hash=$(find build.rs Cargo.* src -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/objanim
        key: objanim-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/objanim"
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/objanim
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      run: PATH="$RUNNER_TEMP/objanim/bin:$PATH" bash "$GITHUB_ACTION_PATH/bindings/github/run"
      env:
        FOLDER: ${{ inputs.path }}
        WIRING: ${{ inputs.wiring }}
        SCRIPTS: ${{ inputs.scripts }}
        SHOW_PICTURES: ${{ inputs.show-pictures }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
    - if: always() && github.event_name == 'pull_request'
      uses: actions/upload-artifact@v6
      with:
        name: objanim-pictures-${{ github.action }}
        path: .objanim/diff
        include-hidden-files: true
        if-no-files-found: ignore
