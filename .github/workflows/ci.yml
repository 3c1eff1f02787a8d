name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        cuda: ['13.0', '12.9']
    env:
      HOSTSIDE_CUDA: ${{ matrix.cuda }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache@v6
        with:
          path: ~/.cache/hostside
          key: toolchain-${{ matrix.cuda }}-${{ hashFiles('common/build/toolchain/pins/*') }}
      - name: Set up
        run: ./course list --yes
      - run: .ci/run
