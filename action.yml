name: drywarp
description: Lets the later steps of a job build and run CUDA code on the runner's CPU.

inputs:
  device:
    description: The card to model, as `drywarp devices` lists them.
    default: H100
  gpus:
    description: How many such cards.
    default: "1"

runs:
  using: composite
  steps:
    - id: sources
      name: Identify drywarp's sources and the system
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find . /etc/os-release -name .git -prune -o -xtype f -print0 | sort -z | xargs -0 sha256sum | sha256sum)
        echo "hash=${hash%% *}" >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/drywarp-build/packages/*.deb
        key: drywarp-${{ runner.arch }}-${{ steps.sources.outputs.hash }}

    - name: Build drywarp
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: make -C "$GITHUB_ACTION_PATH" package BUILD="$RUNNER_TEMP/drywarp-build"

    - name: Install drywarp
      shell: bash
      env:
        DRYWARP_DEVICE: ${{ inputs.device }}
        DRYWARP_GPUS: ${{ inputs.gpus }}
      run: |
        "$GITHUB_ACTION_PATH/scripts/packages.sh" add "$RUNNER_TEMP"/drywarp-build/packages/*.deb
        "$GITHUB_ACTION_PATH/scripts/packages.sh" install libraries
        drywarp env plain >>"$GITHUB_ENV"
