# Sweeps the repository each night: uploads its findings, and opens small repairs.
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

defaults:
  run:
    working-directory: .

env:
  # Where goldsweep is installed from: its git URL, and a commit's full id.
  GOLDSWEEP_URL: ""
  GOLDSWEEP_COMMIT: ""

jobs:
  # This job runs the repository's build and tests, so it holds no credential that can write.
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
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
          name: sweep
          path: ${{ runner.temp }}/sweep

  # This job runs nothing from the repository. It uses no cache, which the other job could write.
  publish:
    needs: verify
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      actions: read # the upload needs it in a private repository
      contents: write
      issues: write
      pull-requests: write
      security-events: write
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - run: cargo install --locked --git "${GOLDSWEEP_URL:?}" --rev "${GOLDSWEEP_COMMIT:?}" goldsweep
        working-directory: ${{ runner.temp }} # away from the repository's Rust settings
      - run: goldsweep check --fail-on never --format compact --sarif "$RUNNER_TEMP/goldsweep.sarif"
      - if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/goldsweep.sarif
      - if: ${{ !cancelled() }}
        uses: actions/download-artifact@v7
        with:
          name: sweep
          path: ${{ runner.temp }}/sweep
      - if: ${{ !cancelled() }}
        env:
          GOLDSWEEP_TOKEN: ${{ secrets.GOLDSWEEP_TOKEN || github.token }}
        run: goldsweep sweep --publish --from "$RUNNER_TEMP/sweep"
