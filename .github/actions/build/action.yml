name: Build wheels with torchbuild
description: Builds entries of a matrix file, keeps the compiler cache, and uploads wheels and logs.

inputs:
  file:
    description: The matrix file.
    default: matrix.yaml
  names:
    description: Build names, entry ids or globs, separated by spaces. Empty builds the default ones.
    default: ""
  label:
    description: Tells this job's artifact and cache from those of the run's other jobs.
    default: all
  out:
    description: The folder for wheels and logs.
    default: dist
  locked:
    description: With `true`, a missing or stale lock is an error.
    default: "false"
  time-limit:
    description: When to stop, so that the cache is saved before the runner's own limit.
    default: 5h30m
  remote-cache:
    description: A redis:// or http(s):// compiler cache, used instead of the Actions cache.
    default: ""
  share:
    description: I/N, to compile only that share for a later job with the same label.
    default: ""

runs:
  using: composite
  steps:
    - name: Prepare a hosted runner
      if: runner.environment == 'github-hosted'
      shell: bash
      # A CUDA toolchain needs the room. With the two packages, Ubuntu can fetch from Debian.
      run: |
        sudo rm -rf /usr/local/lib/android /usr/share/dotnet /usr/local/.ghcup
        sudo apt-get update -qq
        sudo apt-get install -qq -y debian-archive-keyring debootstrap

    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install torchbuild
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: '"$GITHUB_ACTION_PATH/../install.sh"'

    - name: Restore the compiler cache
      if: inputs.remote-cache == ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/compiler-cache
        key: torchbuild/${{ inputs.label }}/${{ github.run_id }}/${{ github.run_attempt }}
        restore-keys: torchbuild/${{ inputs.label }}/

    - name: Add the objects of earlier shares
      if: inputs.remote-cache == '' && inputs.share == ''
      uses: actions/download-artifact@v8
      with:
        pattern: objects-${{ inputs.label }}--*
        merge-multiple: true
        path: ${{ runner.temp }}/compiler-cache

    - id: build
      name: Build
      shell: bash
      env:
        FILE: ${{ inputs.file }}
        NAMES: ${{ inputs.names }}
        OUT: ${{ inputs.out }}
        LOCKED: ${{ inputs.locked }}
        TIME_LIMIT: ${{ inputs.time-limit }}
        REMOTE_CACHE: ${{ inputs.remote-cache }}
        SHARE: ${{ inputs.share }}
      run: |
        export TORCHBUILD_REMOTE_CACHE=${REMOTE_CACHE:-$RUNNER_TEMP/compiler-cache}
        options=(--file "$FILE" --out "$OUT" --time-limit "$TIME_LIMIT")
        if [ "$LOCKED" = true ]; then options+=(--locked); fi
        if [ -n "$SHARE" ]; then
          options+=(--share "$SHARE")
          echo "share=${SHARE%/*}" >>"$GITHUB_OUTPUT"
          mkdir -p "$RUNNER_TEMP/compiler-cache" && touch "$RUNNER_TEMP/share-started"
          # The last job restores the older objects by itself.
          trap 'find "$RUNNER_TEMP/compiler-cache" -type f ! -newer "$RUNNER_TEMP/share-started" -delete' EXIT
        fi
        read -ra names <<<"${NAMES//$'\n'/ }"
        torchbuild matrix build "${options[@]}" -- "${names[@]}"
        # Only a re-run could restore a tag's cache, and it would push out the default branch's.
        if [ "${GITHUB_REF_TYPE:-}" = tag ]; then echo finished-tag=true >>"$GITHUB_OUTPUT"; fi

    - name: Save the compiler cache
      if: always() && inputs.remote-cache == '' && inputs.share == '' && steps.build.outputs.finished-tag == ''
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/compiler-cache
        key: torchbuild/${{ inputs.label }}/${{ github.run_id }}/${{ github.run_attempt }}

    - name: Upload the share's objects
      if: always() && inputs.remote-cache == '' && inputs.share
      uses: actions/upload-artifact@v7
      with:
        name: objects-${{ inputs.label }}--${{ steps.build.outputs.share }}
        path: ${{ runner.temp }}/compiler-cache
        compression-level: 0
        retention-days: 7
        if-no-files-found: ignore
        overwrite: true

    - name: Upload wheels and logs
      if: always() && inputs.share == ''
      uses: actions/upload-artifact@v7
      with:
        name: dist-${{ inputs.label }}
        path: ${{ inputs.out }}
        compression-level: 1
        overwrite: true
