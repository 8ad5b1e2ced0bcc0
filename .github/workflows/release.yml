# Binaries for the three systems. A tag gets a draft release; a run by hand gets only the artifacts.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUST: 1.95.0

jobs:
  build:
    strategy:
      matrix:
        include:
          # Built in Debian 12, the binary asks only for glibc 2.34.
          - { runner: ubuntu-24.04, container: "rust:1.95.0-bookworm", target: x86_64-unknown-linux-gnu }
          - { runner: macos-26, target: aarch64-apple-darwin }
          - { runner: macos-26, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST" --profile minimal --target ${{ matrix.target }} && rustup default "$RUST"
      - run: .ci/package ${{ matrix.target }} dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  draft:
    needs: build
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum respell-*.tar.gz >SHA256SUMS
      # https://cli.github.com/manual/gh_release_create
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes respell-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
