# Sweeps many repositories each night, from one. It needs two secrets: GOLDSWEEP_TOKEN, which may
# write their contents, issues and pull requests, and READ_TOKEN, which may only read them.
name: goldsweep nightly

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: goldsweep-nightly
  cancel-in-progress: false

env:
  # Where goldsweep is installed from: its git URL, and a commit's full id.
  GOLDSWEEP_URL: ""
  GOLDSWEEP_COMMIT: ""
  REPOSITORIES: '["shop", "warehouse"]'

jobs:
  list:
    runs-on: ubuntu-latest
    outputs:
      names: ${{ steps.list.outputs.names }}
    steps:
      - id: list
        run: echo "names=$REPOSITORIES" >> "$GITHUB_OUTPUT"

  # This job runs each repository's build and tests, so it holds no credential that can write.
  verify:
    needs: list
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        name: ${{ fromJSON(needs.list.outputs.names) }}
    steps:
      - uses: actions/checkout@v7
        with:
          repository: ${{ github.repository_owner }}/${{ matrix.name }}
          token: ${{ secrets.READ_TOKEN || github.token }}
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - run: cargo install --locked --git "${GOLDSWEEP_URL:?}" --rev "${GOLDSWEEP_COMMIT:?}" goldsweep
        working-directory: ${{ runner.temp }} # away from the repository's Rust settings
      # For `sweep.agent`, install the agent here, and give its key to the next step alone:
      #   env:
      #     AGENT_API_KEY: ${{ secrets.AGENT_API_KEY }} # under the name that the agent reads
      # Then add `--pass-env AGENT_API_KEY` to the command. The agent is not confined, so no token
      # that can write to the forge belongs in this job.
      - run: goldsweep sweep --run-commands --out "$RUNNER_TEMP/sweep"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: sweep-${{ matrix.name }}
          path: ${{ runner.temp }}/sweep

  # This job runs nothing from the repositories. It uses no cache, which the other job could write.
  publish:
    needs: [list, verify]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      max-parallel: 1 # one token's writes are limited together
      matrix:
        name: ${{ fromJSON(needs.list.outputs.names) }}
    env:
      GOLDSWEEP_REPO: ${{ github.repository_owner }}/${{ matrix.name }}
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: sweep-${{ matrix.name }}
          path: ${{ runner.temp }}/sweep
      - id: swept
        run: echo "commit=$(jq -r .commit "$RUNNER_TEMP/sweep/candidates.json" | grep -xE -m1 '[0-9a-f]{40,64}')" >> "$GITHUB_OUTPUT"
      - uses: actions/checkout@v7
        with:
          repository: ${{ env.GOLDSWEEP_REPO }}
          ref: ${{ steps.swept.outputs.commit }}
          token: ${{ secrets.READ_TOKEN || github.token }}
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - run: cargo install --locked --git "${GOLDSWEEP_URL:?}" --rev "${GOLDSWEEP_COMMIT:?}" goldsweep
        working-directory: ${{ runner.temp }} # away from the repository's Rust settings
      - env:
          GOLDSWEEP_TOKEN: ${{ secrets.GOLDSWEEP_TOKEN }}
        run: goldsweep sweep --publish --from "$RUNNER_TEMP/sweep"
