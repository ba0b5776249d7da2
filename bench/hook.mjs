// The hook's time above a bare Node, beside cc-safety-net's. Usage: node bench/hook.mjs PATH_TO_CC_SAFETY_NET_BIN
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { median } from './loop/support.mjs';

const ROUNDS = 100;
const PROGRAMS = {
  node: ['-e', ''],
  culprit: [join(import.meta.dirname, '../dist/cli.js'), 'hook', 'claude'],
  'cc-safety-net': [resolve(process.argv[2]), 'hook', '--claude-code'],
};
/** These are only ever judged. */
const COMMANDS = { harmless: 'git status && npm test 2>&1 | tail -20', refused: 'git reset --hard HEAD~1' };

const home = mkdtempSync(join(tmpdir(), 'culprit-bench-'));
const cwd = join(home, 'project');
mkdirSync(cwd);
const table = {};
for (const [kind, command] of Object.entries(COMMANDS)) {
  const input = JSON.stringify({
    hook_event_name: 'PreToolUse',
    session_id: 'bench',
    cwd,
    tool_name: 'Bash',
    tool_input: { command },
  });
  const times = Object.fromEntries(Object.keys(PROGRAMS).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, args] of Object.entries(PROGRAMS)) {
      const started = performance.now();
      const { stdout, status } = spawnSync(process.execPath, args, {
        input,
        cwd,
        env: { HOME: home, PATH: process.env.PATH },
      });
      times[name].push(performance.now() - started);
      if (status !== 0 || stdout.length > 0 !== (kind === 'refused' && name !== 'node'))
        throw new Error(`${name} answered "${stdout}"`);
    }
  }
  const [ours, theirs] = ['culprit', 'cc-safety-net'].map((name) =>
    median(times[name].map((ms, round) => ms - times.node[round])),
  );
  const figures = {
    'bare Node, ms': median(times.node),
    'culprit adds': ours,
    'cc-safety-net adds': theirs,
    ratio: ours / theirs,
  };
  table[kind] = Object.fromEntries(
    Object.entries(figures).map(([name, value]) => [name, Number(value.toPrecision(3))]),
  );
}
rmSync(home, { recursive: true });
console.table(table);
