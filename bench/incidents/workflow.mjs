import { append, change, swap } from './edits.mjs';

export const WORKFLOW = '.github/workflows/ci.yml';

export const workflow = (packages, ...commands) => `name: CI
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get install -qq ${packages} > /dev/null
${commands.map((command) => `      - run: ${command}\n`).join('')}`;

export const commandsOf = (tree) => [...tree[WORKFLOW].matchAll(/- run: (.+)/g)].map(([, command]) => command);

/** The runner's image: the one that the workflow pins, or else what `ubuntu-latest` stands for at the time. */
export const imageOf = (tree, world) => /runs-on: (ubuntu-[\d.]+)/.exec(tree[WORKFLOW])?.[1] ?? world.latest;

/** Innocent commits that fit any project. */
export const CHORES = [
  change('Give up on a stuck job sooner', swap(WORKFLOW, 'timeout-minutes: 30', 'timeout-minutes: 15')),
  change('Update the checkout action', swap(WORKFLOW, 'checkout@v4', 'checkout@v5')),
  change('Limit the token', swap(WORKFLOW, 'jobs:', 'permissions:\n  contents: read\njobs:')),
  change('Install fewer extras', swap(WORKFLOW, ' tree ', ' ')),
  change('Add editor settings', append('.editorconfig', '[*]\ninsert_final_newline = true')),
  change('Explain how to run the tests', append('README.md', 'Run the tests before you push.')),
  change('Add a release script', append('scripts/release.sh', 'set -e\ngit tag "v$1"\ngit push --tags')),
  change(
    'Add an image for the demo',
    append('demo/Dockerfile', 'FROM debian:12-slim\nCOPY . /app\nCMD ["/app/demo/start"]'),
  ),
];
