// Wraps a recording in the lines that the GitHub Actions runner adds. Only the steps' output is recorded.
import { commandsOf, imageOf, WORKFLOW } from './workflow.mjs';

const IMAGE_VERSIONS = { 'ubuntu-22.04': '20260223.1.0', 'ubuntu-24.04': '20260302.1.0' };

const script = (command) => [
  `##[group]Run ${command}`,
  `\u001b[36;1m${command}\u001b[0m`,
  'shell: /usr/bin/bash -e {0}',
  '##[endgroup]',
];

export function jobLog({ commit: { tree }, world, time }, { repo, hash, steps }, random) {
  const image = imageOf(tree, world);
  const lines = [
    "Current runner version: '2.331.0'",
    `Runner name: 'linux-${random.integer(1, 6)}'`,
    '##[group]Runner Image',
    `Image: ${image}`,
    `Version: ${IMAGE_VERSIONS[image]}`,
    '##[endgroup]',
    'Complete job name: test',
    `##[group]Run ${/uses: (.+)/.exec(tree[WORKFLOW])[1]}`,
    'with:',
    `  repository: ${repo}`,
    '##[endgroup]',
    `Syncing repository: ${repo}`,
    '[command]/usr/bin/git log -1 --format=%H',
    hash,
    // The workflow throws this step's output away.
    ...script(commandsOf(tree)[0]),
    ...steps.flatMap(({ command, status, output }) => [
      ...script(command),
      ...output.split('\n').slice(0, -1),
      ...(status === 0 ? [] : [`##[error]Process completed with exit code ${status}.`]),
    ]),
    'Post job cleanup.',
    'Cleaning up orphan processes',
  ];
  let clock = time;
  const stamped = lines.map((line) => {
    clock += random.integer(1, 200);
    // The runner prints seven digits of a second, and Date has three.
    return `${new Date(clock).toISOString().slice(0, -1)}0000Z ${line}\n`;
  });
  return stamped.join('');
}
