import { describe, expect, it } from 'vitest';
import { Project, Repository } from '../support/cli.ts';

const [PG, DISK, TAX] = [
  "Error: Cannot find module 'pg'",
  'fatal: bad object HEAD~3',
  'TypeError: taxRate is not a function',
];

describe("a person's correction holds for later jobs", () => {
  it('merge', async () => {
    const project = new Project();
    await project.triage([
      { id: 'a', output: PG },
      { id: 'b', output: DISK },
      { repo: 'acme/other', output: TAX },
    ]);
    const ids = Object.fromEntries((await project.json('issues')).map(({ id, title }) => [title.slice(0, 3), id]));
    expect(await project.json('issues', 'merge', ids.Can, ids.bad)).toMatchObject([{ id: ids.Can, jobs: 2 }]);
    expect((await project.triage([{ id: 'c', output: DISK }])).c).toMatchObject({
      verdict: 'repeat',
      issues: [ids.Can],
    });
    const [shown] = await project.json('issues', 'show', ids.bad);
    expect(shown.id).toBe(ids.Can);
    expect(shown.verdicts[1]).toMatchObject({ id: 'b', verdict: 'repeat', sameAs: 'a', settledBy: 'person' });
    expect(await project.run(['issues', 'merge', ids.Can, ids.Typ])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("can't be merged"),
    });
  });

  it('split, by symptom and by job name', async () => {
    const project = new Project();
    await project.triage([
      { output: `${PG}\n${TAX}` },
      { id: 'tax', output: TAX },
      { id: 'lint', job: 'lint', output: PG },
    ]);
    expect(await project.json('issues', 'split', 1, 'tax')).toMatchObject([{ id: 2, title: TAX, jobs: 2 }, { id: 1 }]);
    expect(await project.json('issues', 'split', 1, 'lint')).toMatchObject([
      { id: 3, jobs: 1 },
      { id: 1, jobs: 1 },
    ]);
    const later = await project.triage([
      { id: 'x', output: TAX },
      { id: 'y', job: 'lint', output: PG },
      { id: 'z', output: PG },
    ]);
    expect([later.x.issues, later.y.issues, later.z.issues]).toEqual([[2], [3], [1]]);
    expect(later.y.sameAs).toBe('lint');
    expect((await project.run(['issues', 'split', 3, 'lint', 'y'])).stderr).toContain('would leave nothing');
  });

  it('resolve: only code that holds the fix regresses', async () => {
    const project = new Project();
    const repository = new Repository();
    const [broken, fix, newer] = ['Break', 'Fix', 'Add'].map((subject) =>
      repository.commit(subject, { 'a.js': subject }),
    );
    await project.triage([{ commit: broken, output: PG }], '--checkout', repository.folder);
    expect(await project.json('issues', 'resolve', 1, '--commit', 'HEAD~1')).toMatchObject([
      { state: 'resolved', fixCommit: fix },
    ]);
    const later = await project.triage([
      { id: 'stale', branch: 'old', commit: broken, output: PG },
      { id: 'back', commit: newer, output: PG },
    ]);
    expect([later.stale.verdict, later.back.verdict]).toEqual(['repeat', 'regression']);
    expect(await project.json('issues')).toMatchObject([{ state: 'open', regressed: true }]);
  });
});

it("a newcomer's slip gets its cause", async () => {
  const project = new Project();
  await project.triage([{ id: 'a', output: PG }]);
  for (const [args, status, said] of [
    [['issues', 1], 2, 'one of list, show'],
    [['queue', 'rerty'], 2, 'one of list, retry'],
    [['triage', 'acme/web', 'a.log', '--branch', 'x'], 1, /A repository is github:.*--branch narrows only/s],
    [['issues', '--repo', 'shop'], 0, 'These have some: acme/shop'],
    [['issues', '--data', 'a.log'], 1, 'a.log is no folder'],
    [['log', 'a', '--from', 999], 0, 'no lines there'],
    [['triage', 'github:acme'], 1, 'culprit: github:acme: write it as'],
  ]) {
    const run = await project.run(args);
    expect([run.status, run.stdout + run.stderr]).toEqual([status, expect.stringMatching(said)]);
  }
});
