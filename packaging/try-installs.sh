#!/usr/bin/env bash
# Installs the committed goldsweep in each way that docs/install.md gives, and tries each result.
# It uses the dev profile and this checkout's target folder, so that only goldsweep itself is rebuilt.
# Needs Python 3, maturin and npm.
set -euo pipefail
cd "$(dirname "$0")/.."
CARGO_TARGET_DIR=$(realpath "${CARGO_TARGET_DIR:-target}")
export CARGO_TARGET_DIR
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A copy has a branch to install from, even where this checkout is shallow or detached.
git init --quiet --initial-branch main "$scratch/repository"
git archive HEAD | tar -x -C "$scratch/repository"
git -C "$scratch/repository" add --all
git -C "$scratch/repository" -c user.name=CI -c user.email=ci@example.invalid commit --quiet --message HEAD
cargo install --quiet --locked --debug --git "file://$scratch/repository" --root "$scratch/from-git" goldsweep
packaging/smoke.sh "$scratch/from-git/bin/goldsweep"

cargo package --quiet --locked --no-verify --target-dir "$scratch"
mkdir "$scratch/crate"
# With the old times of its files, cargo could take an earlier build for this one.
tar -xmzf "$scratch"/package/goldsweep-*.crate -C "$scratch/crate" --strip-components 1
cargo install --quiet --locked --debug --path "$scratch/crate" --root "$scratch/from-crate"
packaging/smoke.sh "$scratch/from-crate/bin/goldsweep"

maturin build --quiet --locked --profile dev --out "$scratch/wheels"
python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --disable-pip-version-check --no-index "$scratch"/wheels/*.whl
packaging/smoke.sh "$scratch/venv/bin/goldsweep"
test -s "$scratch/venv/share/man/man1/goldsweep.1"

packaging/archive.sh "$scratch/venv/bin/goldsweep" here "$scratch/dist"
tar -xzf "$scratch/dist/goldsweep-here.tar.gz" -C "$scratch/dist"
packaging/smoke.sh "$scratch/dist/bin/goldsweep"

packaging/npm/try.sh "$scratch/venv/bin/goldsweep" "$(rustc --print host-tuple)"
