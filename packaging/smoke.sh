#!/usr/bin/env bash
# Shows that an installed goldsweep scans and sweeps outside the checkout, with its built-in rules and grammars.
# Example: packaging/smoke.sh ~/.cargo/bin/goldsweep
set -euo pipefail
goldsweep=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
mkdir "$scratch/project"
cd "$scratch/project"

git init --quiet
mkdir src
echo 'console.log(1);' >src/a.ts
echo 'Read [the guide](docs/guide.md).' >AGENTS.md
echo 'packs = ["typescript"]' >goldsweep.toml

status=0
found=$("$goldsweep" check --no-cache --fail-on warning --format compact) || status=$?
if [[ $status != 1 || $found != *AGENTS.md:1:*ai/dead-link*src/a.ts:1:*typescript/console-log* ]]; then
  printf 'Expected two findings and exit code 1, and got %s:\n%s\n' "$status" "$found" >&2
  exit 1
fi

# A sweep's patch applies, and repairs its finding.
mkdir -p .goldsweep/rules
# shellcheck disable=SC2016
printf '%s\n' 'message = "Call fresh."' 'repair = { replace = "fresh($A)", safety = "safe" }' \
  'syntax = { language = "typescript", rule.pattern = "old($A)" }' >.goldsweep/rules/no-old.toml
echo 'old(1);' >src/b.ts
git add --all
git -c user.name=CI -c user.email=ci@example.invalid commit --quiet --message Start
"$goldsweep" sweep --no-cache --select no-old --out "$scratch/sweep" >/dev/null
find "$scratch/sweep" -name '*.patch' -exec git apply {} +
grep --quiet --fixed-strings 'fresh(1);' src/b.ts

"$goldsweep" baseline --no-cache >/dev/null
"$goldsweep" check --no-cache --fail-on warning >/dev/null
"$goldsweep" feedback retro >/dev/null
echo "$1 works."
