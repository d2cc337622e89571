name: goldsweep
description: Check code and agent guidance against your golden principles
branding:
  icon: check-circle
  color: yellow

inputs:
  since:
    description: Report only what was introduced since this ref. Needs `fetch-depth` 0.
    default: ""
  accept-policy-change:
    description: With `true` and `since`, list weakened rules without failing.
    default: "false"
  fail-on:
    description: The lowest severity that fails the step (error, warning, note or never).
    default: error
  upload-sarif:
    description: "With `true`, upload to code scanning. Needs `security-events: write` and, in a private repository, `actions: read`."
    default: "false"
  working-directory:
    description: The folder to check.
    default: .

outputs:
  sarif:
    description: The path of the SARIF log.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - name: Install goldsweep
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/sarif/install.sh"'

    - id: check
      name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SINCE: ${{ inputs.since }}
        ACCEPTED: ${{ inputs.since && inputs.accept-policy-change == 'true' && 'yes' || '' }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        sarif=$(mktemp -d "$RUNNER_TEMP/goldsweep.XXXXXX")/goldsweep.sarif
        echo "sarif=$sarif" >>"$GITHUB_OUTPUT"
        goldsweep check --format github --sarif "$sarif" --fail-on "$FAIL_ON" \
          ${SINCE:+"--since=$SINCE"} ${ACCEPTED:+--accept-policy-change}

    - name: Upload to code scanning
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
