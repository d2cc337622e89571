#!/usr/bin/env bash
# Packs a binary of this platform for npm, installs the packed files without a registry, and tries them.
# Example: packaging/npm/try.sh target/debug/goldsweep x86_64-unknown-linux-gnu
set -euo pipefail
packaging=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'cd / && rm -rf "$scratch"' EXIT
export npm_config_cache=$scratch/cache npm_config_offline=true npm_config_update_notifier=false
"$packaging/npm/pack.cjs" "$scratch/dist" "$2=$1" >/dev/null

# expect CODE TEXT COMMAND…
expect() {
  local code=$1 text=$2 status=0 output
  shift 2
  output=$("$@" 2>&1) || status=$?
  if [[ $status != "$code" || $output != *"$text"* ]]; then
    printf '%s: expected exit code %s and "%s", and got %s:\n%s\n' "$*" "$code" "$text" "$status" "$output" >&2
    exit 1
  fi
}

mkdir -p "$scratch/project/src"
cd "$scratch/project"
git init --quiet
echo node_modules >.gitignore
echo '{ "private": true }' >package.json
goldsweep=$PWD/node_modules/.bin/goldsweep
install=(npm install --silent --ignore-scripts --no-audit --no-fund)

"${install[@]}" --save-dev "$scratch"/dist/goldsweep-[0-9]*.tgz
expect 2 'which holds the binary, is not installed' "$goldsweep" --version
expect 1 'which holds the binary, is not installed' "$goldsweep" hook
"${install[@]}" --save-optional "$scratch"/dist/goldsweep-[a-z]*.tgz
"$packaging/smoke.sh" "$goldsweep"
expect 2 'cannot open no such "file"' "$goldsweep" check 'no such "file"'

# The hook, as an agent runs it: from a subfolder, with the event on standard input.
printf 'packs = ["typescript"]\n[rules."typescript/console-log"]\nseverity = "error"\n' >goldsweep.toml
"$goldsweep" init --agents claude-code >/dev/null
hook=$(node -p 'require("./.claude/settings.json").hooks.PostToolUse[0].hooks[0].command')
echo 'console.log(1);' >src/a.ts
event='{"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": {"file_path": "'$PWD'/src/a.ts"}}'
(cd src && expect 0 typescript/console-log sh -c "$hook" <<<"$event")

# A signal to the launcher ends the binary, which here waits for its input.
mkfifo input
"$goldsweep" hook <input &
launcher=$!
exec 3>input
until binary=$(pgrep -P "$launcher"); do sleep 0.1; done
kill -TERM "$launcher"
status=0
wait "$launcher" || status=$?
expect 0 '' test "$status" = 143
expect 1 '' kill -0 "$binary"
echo 'The npm packages work.'
