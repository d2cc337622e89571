#!/usr/bin/env bash
# Puts the goldsweep of this checkout on the job's PATH: the released binary if the Action was taken
# at a release's tag or commit, and otherwise one built from source.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
home=$(mktemp -d "$RUNNER_TEMP/goldsweep-install.XXXXXX")
version=$(sed -n 's/^version = "\(.*\)".*/\1/p' "$checkout/Cargo.toml")

case $RUNNER_OS-$RUNNER_ARCH in
Linux-X64) target=x86_64-unknown-linux-gnu ;;
Linux-ARM64) target=aarch64-unknown-linux-gnu ;;
macOS-X64) target=x86_64-apple-darwin ;;
macOS-ARM64) target=aarch64-apple-darwin ;;
Windows-X64) target=x86_64-pc-windows-msvc ;;
*) target= ;;
esac
archive=goldsweep-$target.tar.gz

download() {
  curl --fail --silent --location --retry 3 --max-time 300 --output "$1" \
    "$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$1"
}

is_released() {
  [[ -n $target && -n ${ACTION_REPOSITORY:-} && -n ${ACTION_REF:-} ]] || return
  [[ $ACTION_REF == "v$version" ]] || { download COMMIT && [[ $(<COMMIT) == "$ACTION_REF" ]]; }
}

# tar would take the colon of a Windows path for a host's, so all names are relative.
cd "$home"
if is_released && download "$archive" && download "$archive.sha256"; then
  actual=$({ sha256sum || shasum -a 256; } <"$archive" 2>/dev/null)
  expected=$(<"$archive.sha256")
  if [[ ${actual%% *} != "${expected%% *}" ]]; then
    echo "$archive does not match its checksum." >&2
    exit 1
  fi
  tar -xzf "$archive"
fi
# An old or another C library cannot run the released binary.
if ! bin/goldsweep --version >/dev/null 2>&1; then
  echo "No released binary fits this commit and runner, so goldsweep is built from source." >&2
  cargo install --quiet --locked --force --path "$checkout" --root "$home"
fi
echo "$home/bin" >>"$GITHUB_PATH"
