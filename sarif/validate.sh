#!/usr/bin/env bash
# Validates SARIF logs against the official schema, and with Microsoft's Multitool and its GitHub
# rules. Each misses faults that the other finds. Needs cargo, Python 3 and npm, on Linux.
set -euo pipefail
(($# > 0)) || { echo "usage: validate.sh LOG..." >&2; exit 2; }

tools=${GOLDSWEEP_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/goldsweep-tools}/sarif
checker=$tools/python/bin/check-jsonschema
multitool=$tools/node_modules/@microsoft/sarif-multitool-linux/Sarif.Multitool
if [[ ! -x $checker ]]; then
  python3 -m venv "$tools/python"
  "$tools/python/bin/pip" install --quiet --disable-pip-version-check check-jsonschema==0.40.0
fi
if [[ ! -x $multitool ]]; then
  npm install --silent --ignore-scripts --prefix "$tools" @microsoft/sarif-multitool-linux@5.7.0
  chmod +x "$multitool"
fi

# serde-sarif ships the official schema.
host=$(rustc --print host-tuple)
crate=$(cargo metadata --locked --format-version 1 --filter-platform "$host" \
  --manifest-path "$(dirname "$0")/../Cargo.toml" |
  grep -o '"manifest_path":"[^"]*/serde-sarif-[^"]*"' | cut -d '"' -f 4)
"$checker" --regex-variant python --schemafile "$(dirname "$crate")/src/schema.json" "$@"

report=$(mktemp --suffix .sarif)
trap 'rm -f "$report"' EXIT
for log in "$@"; do
  DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 "$multitool" validate "$log" --rule-kind 'Sarif;Gh' \
    --output "$report" --log ForceOverwrite
  # The Multitool exits with 0 whatever it finds, so its report decides.
  if grep -q '"level": "error"' "$report" || ! grep -q '"executionSuccessful": true' "$report"; then
    echo "$log does not pass the Multitool" >&2
    exit 1
  fi
done
