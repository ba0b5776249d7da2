import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { culprit, Project, Repository } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';

const times = (count, job) => Array.from({ length: count }, () => job);

describe('culprit investigate', () => {
  const project = new Project();
  const repository = new Repository();
  const good = repository.commit('Start', { 'src/tax.js': 'export const taxRate = 1', 'src/cart.js': '' });
  const guilty = repository.commit('Tidy names', { 'src/tax.js': 'export const rate = 1' });
  const bad = repository.commit('Restyle the cart', { 'src/cart.js': 'const colour = 2' });
  const broken = 'TypeError: taxRate is not a function';
  let job;
  const finding = async (id) => (await project.json('investigate', job[id].issues[0]))[0];

  beforeAll(async () => {
    const unrelated = { job: 'deploy', output: 'error: bucket quota reached' };
    const flake = { job: 'e2e', output: 'Error: element is detached' };
    job = await project.triage(
      [
        ...times(8, { commit: good, before: ['Image: ubuntu-22.04'] }),
        { id: 'broke', commit: bad, output: broken, before: ['Image: ubuntu-24.04'] },
        ...times(3, { commit: bad, output: broken, before: ['Image: ubuntu-24.04'] }),
        ...times(8, { job: 'deploy', commit: good }),
        { ...unrelated, id: 'unrelated', commit: bad },
        ...times(3, { ...unrelated, commit: bad }),
        { ...flake, id: 'flake' },
        ...times(6, [...times(4, { job: 'e2e' }), flake]).flat(),
      ],
      '--checkout',
      repository.folder,
    );
  });

  it('finds the onset, the commit and what differs', async () => {
    expect(await finding('broke')).toMatchObject({
      onset: { time: job.broke.time, rateBefore: 0, rateAfter: 1 },
      lastGood: good,
      firstBad: bad,
      suspects: [{ commit: guilty, why: expect.stringContaining('src/tax.js') }],
      differences: [{ fact: 'image', failing: 'ubuntu-24.04', passing: 'ubuntu-22.04' }],
      evidence: [{ n: 6, text: broken }],
      usd: 0,
    });
  });

  it('names no suspect where no commit relates to the error', async () => {
    expect(await finding('unrelated')).toMatchObject({ suspects: [], notes: [expect.stringContaining('No suspect')] });
  });

  it('invents no onset for a steady rate', async () => {
    expect(await finding('flake')).toMatchObject({ onset: null, suspects: [], firstBad: null });
  });

  it('says that there is no such issue', async () => {
    expect(await project.run(['investigate', 99])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no issue 99'),
    });
  });
});

describe('the example', () => {
  it('names the migration commit on one screen', async () => {
    const { stdout, status } = await culprit(['example', join(folderWith(), 'example')]);
    expect(status).toBe(0);
    expect(stdout).toMatch(/Suspect \w{7} Migrate the orders table/);
    expect(stdout).toContain('removes build-essential');
    expect(stdout).toMatch(/failure rate 0\.\d% → [78](\.\d)?%/);
    expect(stdout).toMatch(/blame: flaky/);
    expect(stdout).toMatch(/blame: infra/);
    const lines = stdout.trimEnd().split('\n');
    expect(lines.length).toBeLessThanOrEqual(24);
    expect(lines.filter((line) => line.length > 80 && !line.includes('--data'))).toEqual([]);
  });
});
