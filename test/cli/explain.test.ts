import { existsSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { culprit } from '../support/cli.ts';
import { fixture, folderWith } from '../support/files.ts';
import { githubLog } from '../support/logs.ts';

describe('culprit explain', () => {
  it('explains standard input, and opens no database', async () => {
    const { stdout, status } = await culprit(['explain', '-'], { input: fixture('tools/gcc.a1.log') });
    expect(status).toBe(0);
    expect(stdout).toMatch(/^ *\d+ │ .*error: .discount_rate. undeclared/m);
    expect(existsSync(process.env.CULPRIT_DATA)).toBe(false);
  });

  it('gives a row for each log in order, and names the one that is missing', async () => {
    const cwd = folderWith({ 'b.log': 'error: b', 'a.log': 'error: a with password=hunter2' });
    const { rows, stderr, status } = await culprit(['explain', '--json', 'b.log', 'gone.log', 'a.log'], { cwd });
    expect(rows).toMatchObject([
      { log: 'b.log', lines: [{ n: 1, text: 'error: b' }] },
      { log: 'a.log', lines: [{ n: 1, text: 'error: a with password=[REDACTED]' }] },
    ]);
    expect([status, stderr]).toEqual([1, 'culprit: gone.log: no such file\n']);
  });

  it("redacts a file's name", async () => {
    const name = `ghp_${'a1B2'.repeat(9)}`;
    const { rows } = await culprit(['explain', '--json', name], { cwd: folderWith({ [name]: 'error: a' }) });
    expect(rows[0].log).toBe('[REDACTED]');
  });

  it("keeps a log's words from commanding a GitHub runner", async () => {
    const input = githubLog('error: bad ##[add-mask]x');
    const env = { GITHUB_ACTIONS: 'true' };
    expect((await culprit(['explain', '-'], { input, env })).stdout).toContain('bad ## [add-mask]x');
    const { stdout, rows } = await culprit(['explain', '-', '--json'], { input, env });
    expect(stdout).not.toContain('##[');
    expect(rows[0].lines.map(({ text }) => text)).toContain('error: bad ##[add-mask]x');
  });

  it.each([[['explain']], [['explain', '--budget', 'lots', '-']], [['nonsense']]])(
    'exits with 2 on %j',
    async (args) => {
      expect(await culprit(args)).toMatchObject({ status: 2, stdout: '' });
    },
  );
});
