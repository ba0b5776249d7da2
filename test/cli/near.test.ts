import { beforeAll, describe, expect, it } from 'vitest';
import { Project } from '../support/cli.ts';

const needs = (lib, version) => `error: ${lib} ${version} needs a newer runtime`;
const SHARED = '\tat acme.db.Pool.open(Pool.java:9)\n\tat acme.db.Cluster.start(Cluster.java:9)\n';
const failed = (test, error, frames = SHARED) =>
  `${test}(acme.CartTest)  Time elapsed: 1 s  <<< ERROR!\n${error}\n${frames}\tat acme.CartTest.${test}(CartTest.java:9)\n`;
const LOCKED = 'java.io.IOException: the lock is held';
const WRONG = 'java.lang.AssertionError: expected:<1> but was:<2>';
const unreachable = (path, fault) => `error: failed to fetch https://packages.example.com/${path}: ${fault}`;
const inRepo = (repo, jobs) => jobs.map((job) => ({ repo, ...job }));

describe('near matches by code', () => {
  const project = new Project();
  let job;

  beforeAll(async () => {
    job = await project.triage([
      ...inRepo('versions', [
        { id: 'v1', output: needs('gizmo', '6.0.2') },
        { id: 'v2', branch: 'docs', output: needs('gizmo', '6.1.0') },
        { id: 'major', output: needs('gizmo', '7.0.0') },
        { id: 'package', output: needs('widget', '6.0.2') },
        ...['0.89', '0.02'].map((value) => ({
          id: `accuracy-${value}`,
          output: `ValueError: accuracy ${value} is too low`,
        })),
        ...['1.4.0', '1.9.9'].map((version) => ({
          id: `absent-${version}`,
          output: `ERROR: No matching distribution found for gizmo==${version}`,
        })),
        { id: 'status-1', output: 'error: upload refused, status=401 attempt_count=3' },
        { id: 'status-2', output: 'error: upload refused, status=403 attempt_count=3' },
      ]),
      ...inRepo('tests', [
        { id: 't1', output: failed('adds', LOCKED) },
        { id: 't2', output: failed('removes', LOCKED) },
        { id: 'own-1', output: failed('sums', LOCKED, '') },
        { id: 'own-2', output: failed('clears', LOCKED, '') },
        { id: 'assert-1', output: failed('taxes', WRONG) },
        { id: 'assert-2', output: failed('rounds', WRONG) },
        { id: 'much-later', hours: 400, output: failed('empties', LOCKED) },
      ]),
      ...inRepo('outage', [
        { id: 'o1', output: unreachable('a.tgz', 'Connection timed out') },
        { id: 'o2', output: `${unreachable('b.tgz', 'Network is unreachable')}\nerror: could not install b` },
        {
          id: 'survived',
          output: `${unreachable('a.tgz', 'Connection reset')}\nError: Failed to resolve import "./Button"`,
        },
        { id: 'limited', output: unreachable('a.tgz', '429 Too Many Requests') },
      ]),
      { repo: 'neighbour', id: 'o3', hours: 0, output: unreachable('c.tgz', 'Connection reset') },
    ]);
  });

  it.each([
    ['v2', 'v1', 'versions'],
    ['t2', 't1', 'shared code'],
    ['o2', 'o1', 'outside host'],
  ])('takes %s for a repeat of %s', (id, sameAs, why) => {
    expect(job[id]).toMatchObject({ verdict: 'repeat', sameAs, settledBy: 'rule', why: expect.stringContaining(why) });
  });

  it.each([
    'major',
    'package',
    'status-2',
    'accuracy-0.02',
    'absent-1.9.9',
    'survived',
    'own-2',
    'assert-2',
    'much-later',
    'limited',
    'o3',
  ])('takes %s for new', (id) => {
    expect(job[id].verdict).toBe('new');
  });

  it('blames main for a near match of what main shows', () => expect(job.v2.blame).toBe('main'));

  it('shows why a job was matched, and an outage that another repository had too', async () => {
    const { stdout } = await project.run(['issues', 'show', job.o1.issues[0]]);
    expect(stdout).toContain('repeat of o1 (rule): the same outside host');
    expect(stdout).toContain(`#${job.o3.issues[0]} in neighbour`);
  });

  it('matches in a later run, until a person splits the match', async () => {
    const later = (id, version) => project.triage([{ repo: 'versions', id, output: needs('gizmo', version) }]);
    expect((await later('v3', '6.2.0')).v3).toMatchObject({ verdict: 'repeat', issues: job.v1.issues });
    const [created] = await project.json('issues', 'split', job.v1.issues[0], 'v3');
    expect((await later('v4', '6.2.0')).v4).toMatchObject({
      sameAs: 'v3',
      issues: [created.id],
      why: 'the same symptoms',
    });
    expect((await later('v5', '6.3.0')).v5.verdict).toBe('new');
    await project.json('issues', 'merge', job.v1.issues[0], created.id);
    expect((await later('v6', '6.4.0')).v6.verdict).toBe('repeat');
  });
});
