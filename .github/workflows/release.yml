# Builds and tries a binary and a wheel on each platform, and packs the binaries for npm. For a tag, it
# also makes the release from which the Action installs. Nothing goes to a registry.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: cargo test --locked

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, binary: bin/goldsweep }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, binary: bin/goldsweep }
          - { runner: macos-15-intel, target: x86_64-apple-darwin, binary: bin/goldsweep }
          - { runner: macos-15, target: aarch64-apple-darwin, binary: bin/goldsweep }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, binary: Scripts/goldsweep.exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: venv/${{ matrix.binary }}
      # `goldsweep init` writes this into the workflows that it makes.
      GOLDSWEEP_INSTALL_FROM: ${{ github.server_url }}/${{ github.repository }}@${{ github.sha }}
    steps:
      # The built-in rules are embedded as they are checked out.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # On Linux this builds against glibc 2.28, so that older systems can run the result.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: stable
          docker-options: -e GOLDSWEEP_INSTALL_FROM
          args: --release --out wheels
      - name: Install the wheel, try its binary and pack it
        run: |
          python -m venv venv
          "$(dirname "$BINARY")/python" -m pip install --no-index wheels/*.whl
          packaging/smoke.sh "$BINARY"
          packaging/archive.sh "$BINARY" "$TARGET" dist
          cp wheels/*.whl dist/
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  npm:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: "*-*-*"
          path: built
      - name: Pack each platform's binary, and try this one's
        run: |
          binaries=()
          for folder in built/*; do
            tar -xzf "$folder"/goldsweep-*.tar.gz -C "$folder"
            binaries+=("${folder#built/}=$(echo "$folder"/bin/goldsweep*)")
          done
          packaging/npm/pack.cjs dist "${binaries[@]}"
          packaging/npm/try.sh built/x86_64-unknown-linux-gnu/bin/goldsweep x86_64-unknown-linux-gnu
      - uses: actions/upload-artifact@v6
        with:
          name: npm
          path: dist
          if-no-files-found: error

  release:
    needs: [test, build, npm]
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      # COMMIT tells the Action whether a pinned commit is this release.
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git rev-parse HEAD >dist/COMMIT
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/* packaging/schemas/*
