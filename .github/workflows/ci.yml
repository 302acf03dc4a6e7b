name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # `objanim init` writes it into the workflows of its users.
  OBJANIM_REPOSITORY: ${{ github.repository }}

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
        env:
          CHROMIUM: /usr/bin/google-chrome

  minimum-rust:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: rustup override set "$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
      - uses: Swatinem/rust-cache@v2
      - run: cargo check --locked --workspace
      - run: cargo test --locked --no-default-features

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, name: linux-x86_64 }
          - { os: macos-latest, name: macos-arm64 }
          - { os: windows-latest, name: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup update --no-self-update stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked
      - run: cargo build --locked --release
      - run: cargo build --locked --release -p objanim-c
      - name: Pack the command and the C library, with the manual and the samples
        run: |
          mkdir -p dist objanim/lib
          cp -R "target/release/objanim${{ matrix.suffix }}" README.md LICENSE docs objs bindings objanim
          find target/release -maxdepth 1 -name '*objanim_c.*' ! -name '*.d' -exec cp {} objanim/lib ';'
          tar -czf "dist/objanim-${{ matrix.name }}.tar.gz" objanim
      - uses: actions/upload-artifact@v6
        with:
          name: objanim-${{ matrix.name }}
          path: dist/*

  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --out dist --manifest-path bindings/python/Cargo.toml
          # On Linux it builds in an older system, so that the wheel runs on those too.
          manylinux: "2_28"
          sccache: true
          docker-options: -e OBJANIM_REPOSITORY
      - run: pip install pytest dist/*.whl
      - run: pytest bindings/python
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [checks, minimum-rust, build, wheel]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz ./*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
