# Every volume and sandbox, on its own system. Each step is a command of .ci/nightly: see docs/ci.md.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      seed:
        description: The seed of an earlier night, to repeat it
        required: false

permissions:
  contents: read

concurrency: nightly

defaults:
  run:
    shell: bash

env:
  RUST: 1.95.0
  SEED: ${{ inputs.seed || github.run_number }}

jobs:
  linux:
    name: ${{ matrix.volumes }} ${{ matrix.shard }}/2
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
        volumes:
          - host,ntfs-3g*,exfat-fuse
          - ext4-casefold*,f2fs-casefold,tmpfs-casefold
          - vfat,exfat,ntfs3,xfs-ci
          - ntfs-linux,cifs-samba
          - hfsplus-linux,apfs-linux-*
          - zfs-sensitive-*
          - zfs-insensitive-*
          - zfs-mixed-*
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    # Debian, whose packages `respell setup` fetches; with the host's loop devices, FUSE and KVM.
    container:
      image: rust:1.95.0-bookworm
      options: --privileged --volume /dev:/dev
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: .ci/nightly measure out ${{ matrix.shard }}/2 '${{ matrix.volumes }}' bwrap,landlock
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-linux-${{ strategy.job-index }}
          path: out
          retention-days: 14

  native:
    name: ${{ matrix.platform.volume }} ${{ matrix.shard }}/2
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
        platform:
          - { runner: macos-26, volume: apfs-ci, sandbox: seatbelt }
          - { runner: macos-26, volume: apfs-cs, sandbox: seatbelt }
          - { runner: macos-26, volume: hfsplus, sandbox: seatbelt }
          - { runner: windows-2025, volume: ntfs, sandbox: windows-acl }
          - { runner: windows-2025, volume: ntfs-8dot3, sandbox: windows-acl }
          - { runner: windows-2025, volume: ntfs-case-sensitive, sandbox: windows-acl }
    runs-on: ${{ matrix.platform.runner }}
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST" --profile minimal && rustup default "$RUST"
      - name: Let each volume choose whether it has short names
        if: runner.os == 'Windows'
        run: fsutil 8dot3name set 2
      - run: .ci/nightly measure out ${{ matrix.shard }}/2 ${{ matrix.platform.volume }} ${{ matrix.platform.sandbox }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.platform.volume }}-${{ matrix.shard }}
          path: out
          retention-days: 14

  models:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST" --profile minimal && rustup default "$RUST"
      - run: .ci/nightly models

  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST" --profile minimal && rustup default "$RUST"
      - run: cargo build --release --locked -p respell
      - run: .ci/advisories target/release/respell

  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST" --profile minimal && rustup default "$RUST"
      - run: cargo install --locked cargo-fuzz
      # A cache is never overwritten, so each night saves under a new key and restores the newest.
      - uses: actions/cache/restore@v5
        with:
          path: fuzz-corpus
          key: fuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: fuzz-corpus-
      - run: .ci/nightly fuzz fuzz-corpus 600
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: fuzz-corpus
          key: fuzz-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: fuzz-failures
          path: harness/fuzz/artifacts

  # A night that found something still gets its report.
  merge:
    needs: [linux, native]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    outputs:
      site: ${{ steps.site.outcome }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUST" --profile minimal && rustup default "$RUST"
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - run: .ci/nightly merge site shards/*
      - if: ${{ !cancelled() && hashFiles('site/summary.md') != '' }}
        run: cat site/summary.md >>"$GITHUB_STEP_SUMMARY"
      - name: Offer first recordings, to commit under corpus/data/recordings
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: first-recordings
          path: first-recordings
          if-no-files-found: ignore
      - id: site
        if: ${{ !cancelled() && hashFiles('site/index.html') != '' }}
        uses: actions/upload-pages-artifact@v5
        with:
          path: site

  publish:
    needs: merge
    if: ${{ !cancelled() && needs.merge.outputs.site == 'success' && github.ref == 'refs/heads/main' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
