name: Book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-24.04
    # The theme is pinned to this release's package.
    container: debian:12
    timeout-minutes: 30
    env:
      HOSTSIDE_CUDA: '13.0'
      HOSTSIDE_CACHE_DIR: /opt/hostside
    steps:
      - run: apt-get update && apt-get install --yes ca-certificates curl
      - uses: actions/checkout@v7
      - uses: actions/cache@v6
        with:
          path: /opt/hostside
          key: book-${{ hashFiles('common/build/toolchain/pins/*') }}
      - run: ./course docs --yes
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/docs/html

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
