name: CI
on: push

jobs:
  lint:
    runs-on: [self-hosted, linux]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: node scripts/env.js
      - run: npm run lint

  test:
    name: ${{ matrix.suite }}
    runs-on: [self-hosted, linux]
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        suite: [unit, integration, e2e]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: node scripts/env.js
      - run: sudo apt-get install -y --no-install-recommends build-essential sqlite3
      - id: cache
        uses: actions/cache@v4
        with:
          path: node_modules
          key: modules-${{ matrix.suite }}-${{ hashFiles('package-lock.json') }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: npm ci
      - run: npm run test:${{ matrix.suite }}
