#!/usr/bin/env bash
# Builds the goldsweep of this checkout for the Action, and puts it on the job's PATH.
set -euo pipefail
home=$RUNNER_TEMP/goldsweep-install
cargo install --quiet --locked --path "$(dirname "$0")/.." --root "$home"
echo "$home/bin" >>"$GITHUB_PATH"
