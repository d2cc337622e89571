# Gates each change with goldsweep, and uploads its findings to code scanning.
name: goldsweep

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

env:
  # Where goldsweep is installed from: its git URL, and a commit's full id.
  GOLDSWEEP_URL: ""
  GOLDSWEEP_COMMIT: ""

jobs:
  gate:
    runs-on: ubuntu-latest
    permissions:
      actions: read # the upload needs it in a private repository
      contents: read
      security-events: write
    defaults:
      run:
        working-directory: .
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # history is the evidence for drift, and holds the base of the change
          persist-credentials: false

      - id: binary
        uses: actions/cache@v5
        with:
          path: ~/.cargo/bin/goldsweep
          key: goldsweep-${{ env.GOLDSWEEP_COMMIT }}-${{ runner.os }}-${{ runner.arch }}
      - if: steps.binary.outputs.cache-hit != 'true'
        run: cargo install --locked --git "${GOLDSWEEP_URL:?}" --rev "${GOLDSWEEP_COMMIT:?}" goldsweep
        working-directory: ${{ runner.temp }} # away from the repository's Rust settings

      # Code scanning compares full scans, so this runs for pull requests too.
      - name: Check the repository
        run: goldsweep check --format github --sarif "$RUNNER_TEMP/goldsweep.sarif"

      # The label counts only in the run that adding it starts, so it accepts no later commit.
      - name: Check the change
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        env:
          BASE: origin/${{ github.base_ref }}
          ACCEPTED: ${{ github.event.label.name == 'policy-change' && 'yes' || '' }}
        run: goldsweep check --format github --since "$BASE" ${ACCEPTED:+--accept-policy-change}

      - name: Upload to code scanning
        if: ${{ !cancelled() }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/goldsweep.sarif
