#!/usr/bin/env bash
# Packs a binary, the manual page, the completions and the schemas as a release has them.
# Example: packaging/archive.sh target/release/goldsweep x86_64-unknown-linux-gnu dist
set -euo pipefail
binary=$1 archive=goldsweep-$2.tar.gz out=$3
packaging=$(dirname "$0")
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

mkdir -p "$stage/bin" "$out"
cp "$binary" "$stage/bin/"
cp -R "$packaging/wheel/data/share" "$stage/"
cp -R "$packaging/schemas" "$stage/share/goldsweep"
cd "$out"
# macOS would add a file of metadata beside each file.
COPYFILE_DISABLE=1 tar -czf "$archive" -C "$stage" bin share
if command -v sha256sum >/dev/null; then sha256sum "$archive"; else shasum -a 256 "$archive"; fi >"$archive.sha256"
