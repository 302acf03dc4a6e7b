name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
        env:
          CHROMIUM: /usr/bin/google-chrome

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older system, so that the binary runs on those too.
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: macos-latest, name: macos-arm64 }
          - { os: windows-latest, name: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update --no-self-update stable
      - run: cargo test --locked
      - run: cargo build --locked --release
      - name: Pack the command with its manual and samples
        run: |
          mkdir -p dist objanim
          cp -R "target/release/objanim${{ matrix.suffix }}" README.md LICENSE docs objs objanim
          tar -czf "dist/objanim-${{ matrix.name }}.tar.gz" objanim
      - uses: actions/upload-artifact@v4
        with:
          name: objanim-${{ matrix.name }}
          path: dist/*

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [checks, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.tar.gz --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
