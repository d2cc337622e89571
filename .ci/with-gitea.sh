#!/usr/bin/env bash
# Runs a command beside a throwaway Gitea on loopback, which it installs outside the checkout.
# Example: .ci/with-gitea.sh cargo test --test cli gitea -- --ignored
set -euo pipefail
prefix=${GOLDSWEEP_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/goldsweep-tools}/gitea
[[ -x $prefix/bin/gitea ]] ||
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge gitea=1.25.5

home=$(mktemp -d)
trap '[[ -z ${server:-} ]] || { kill "$server" && wait "$server"; } || true; rm -rf "$home"' EXIT
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
export TEST_GITEA_URL=http://127.0.0.1:$port
cat >"$home/app.ini" <<INI
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $port
ROOT_URL = $TEST_GITEA_URL/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[api]
MAX_RESPONSE_ITEMS = 3
[cron.update_checker]
ENABLED = false
INI

gitea=("$prefix/bin/gitea")
if ((EUID == 0)); then
  # Gitea refuses to run as root, and another user may not reach root's folders.
  cp "$prefix/bin/gitea" "$home/gitea"
  chown -R nobody "$home"
  gitea=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups env USER=nobody "$home/gitea")
fi
gitea=(env -C "$home" HOME="$home" "${gitea[@]}" --work-path "$home" --config "$home/app.ini")

"${gitea[@]}" migrate >/dev/null
"${gitea[@]}" admin user create --admin --username bot --random-password \
  --email bot@example.invalid --must-change-password=false >/dev/null
TEST_GITEA_TOKEN=$("${gitea[@]}" admin user generate-access-token --username bot --scopes all --raw)
export TEST_GITEA_TOKEN
"${gitea[@]}" web >"$home/log" 2>&1 &
server=$!
for _ in {1..300}; do
  if (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then
    "$@"
    exit
  fi
  sleep 0.2
done
cat "$home/log" >&2
exit 1
