# Builds matrix.yaml on several runners, and merges the results into a package index.
name: Wheels

on:
  # A tag's run can restore the default branch's caches, but no other tag's. So runs on the branch,
  # which publish nothing, fill them, and keep them from expiring after a week unused.
  push:
    tags: ["v*"]
    branches: [main]
    # This does not apply to tags.
    paths: [matrix.yaml, matrix.lock]
  schedule:
    - cron: "17 3 * * 1,4"
  workflow_dispatch:
    inputs:
      names:
        description: Build names, entry ids or globs. Empty builds every entry.
        default: ""
      shards:
        description: The most jobs to run.
        default: "8"
      shares:
        description: The machines that compile for each of those jobs. Empty takes TORCHBUILD_SHARES.
        default: ""
      publish:
        description: Replace the index on GitHub Pages with this run's.
        type: boolean
        default: false

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      locked: ${{ steps.plan.outputs.locked }}
      shares: ${{ steps.plan.outputs.shares }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .github/actions/install.sh
      - id: plan
        name: Check the entries and share them out
        env:
          NAMES: ${{ inputs.names }}
          SHARDS: ${{ inputs.shards || '8' }}
          SHARES: ${{ inputs.shares || vars.TORCHBUILD_SHARES || '1' }}
        run: |
          read -ra names <<<"$NAMES"
          torchbuild matrix check -- "${names[@]}"
          matrix=$(torchbuild matrix list --format github --shards "$SHARDS" -- "${names[@]}")
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"
          if [ "$SHARES" != 1 ]; then
            options=(--format github --shards "$SHARDS" --shares "$SHARES")
            shares=$(torchbuild matrix list "${options[@]}" -- "${names[@]}")
            echo "shares=$shares" >>"$GITHUB_OUTPUT"
          fi
          if [ -f matrix.lock ]; then echo locked=true >>"$GITHUB_OUTPUT"; fi

  share:
    name: ${{ matrix.id }}, share ${{ matrix.share }}
    needs: plan
    if: needs.plan.outputs.shares
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.shares) }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          submodules: recursive
      - uses: ./.github/actions/build
        with:
          names: ${{ matrix.ids }}
          label: ${{ matrix.id }}
          share: ${{ matrix.share }}
          locked: ${{ needs.plan.outputs.locked }}
          remote-cache: ${{ secrets.TORCHBUILD_REMOTE_CACHE }}

  build:
    name: ${{ matrix.id }}
    needs: [plan, share]
    # It compiles whatever the shares left, and everything if there were none.
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          submodules: recursive
      - uses: ./.github/actions/build
        with:
          names: ${{ matrix.ids }}
          label: ${{ matrix.id }}
          locked: ${{ needs.plan.outputs.locked }}
          remote-cache: ${{ secrets.TORCHBUILD_REMOTE_CACHE }}

  index:
    needs: [plan, build]
    # After a failed build too: the page shows the cause.
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: .github/actions/install.sh
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          path: outputs
      - run: torchbuild index outputs --out site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site
          retention-days: 14

  publish:
    # Only after a whole build, or the site would lose the failed entries' earlier wheels.
    needs: [build, index]
    if: >-
      !cancelled() && needs.build.result == 'success' && needs.index.result == 'success'
      && (github.event_name == 'push' && github.ref_type == 'tag' || inputs.publish)
    runs-on: ubuntu-24.04
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
