name: objanim

on: [push, pull_request]

permissions:
  contents: read

jobs:
  objanim:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          lfs: true
          # A pull request is compared with the commit before its merge.
          fetch-depth: 2
      - uses: ACTION
        with:
          path: FOLDER
