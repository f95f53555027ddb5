# Builds the packages for each system, and keeps them as artifacts. It publishes nothing.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        include:
          # With zig, the binary needs no newer C library than 2.28.
          - { runner: ubuntu-24.04, flags: --zig --compatibility manylinux_2_28 }
          - { runner: ubuntu-24.04-arm, flags: --zig --compatibility manylinux_2_28 }
          - { runner: macos-15 }
          - { runner: macos-15-intel }
          - { runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup update stable && pip install 'maturin[zig]'
      - run: packaging/build ${{ matrix.flags }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist
  action:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./
        with:
          arguments: examples
