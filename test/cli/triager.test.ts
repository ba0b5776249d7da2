import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { MAX_MODEL_MATCHES } from '../../src/triage/near/consultant.ts';
import { Project } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { anthropicFault, call, jevReply, resultsIn, say, serve, withModels } from '../support/model-server.ts';

const OPERATOR = 'ERROR: operator does not exist: bigint = character varying';
const MISMATCH = 'Error: migration type mismatch on installation_id';

const titleIn = (body) => JSON.parse(body.messages[0].content[0].text).symptoms[0].title;

/** A triager that searches by the job's title, and takes the first issue that it finds. */
function credulous(body) {
  const [found] = resultsIn(body);
  if (!found) return call(body, 'search_meaning', { description: titleIn(body) });
  return say(body, `repeat of ${JSON.parse(found.split('\n')[0]).issue}: one column's type`);
}

const withTriager = (project, triager) => withModels(project, { triager });

const THINGS = `cart checkout invoice mailer search index login profile upload export report webhook
  scheduler cache billing coupon shipping review catalog session`.split(/\s+/);
const FAULTS = [
  'Error: the % template has an unclosed tag',
  "TypeError: Cannot read properties of undefined (reading '%')",
  "Error: Cannot find module '%-client'",
  'error: unused variable `%`',
  'Error: % snapshot is obsolete',
  'ERROR: relation "%" does not exist',
  'Error: % request failed with status code 404',
  'fatal: pathspec %.txt did not match any files',
  "KeyError: '%'",
  'Error: coverage of % is below the threshold',
  'error: % bundle exceeds its size budget',
  'Error: % queue rejected the message',
  'Error: % locale is missing a translation',
  'Error: % licence is not on the allowed list',
  'Error: deadlock while updating %',
];

describe('the triager', () => {
  it('finds a differently worded issue among hundreds, on the real embedding model', async () => {
    const pairs = [
      [OPERATOR, MISMATCH, 'database column type mismatch: an id is compared as a number with a string'],
      [
        'Error: x509: certificate has expired or is not yet valid',
        'Error: SSL verification failed, the cert is out of date',
      ],
      ['FATAL ERROR: Reached heap limit, allocation failed', 'Error: the worker ran out of memory'],
      ['Error: listen EADDRINUSE: address already in use', 'Error: the server cannot bind, since its port is taken'],
    ];
    const project = new Project();
    const others = FAULTS.flatMap((fault) => THINGS.map((thing) => ({ output: fault.replace('%', thing) })));
    const known = await project.triage([...pairs.map(([output], at) => ({ id: `known-${at}`, output })), ...others]);
    const found = [];
    await withTriager(project, (body) => {
      const [, latest, description = titleIn(body)] = pairs.find(([, text]) => text.endsWith(titleIn(body)));
      if (resultsIn(body).length === 0) return call(body, 'search_meaning', { description });
      found.push([
        latest,
        resultsIn(body)[0]
          .split('\n')
          .slice(0, 3)
          .map((row) => JSON.parse(row).issue),
      ]);
      return say(body, 'unsure');
    });
    const later = await project.triage(pairs.map(([, output]) => ({ output })));
    expect(found).toEqual(pairs.map(([, latest], at) => [latest, expect.arrayContaining(known[`known-${at}`].issues)]));
    expect(Object.values(later).map(({ verdict }) => verdict)).toEqual(['new', 'new', 'new', 'new']);
  });

  it('is asked once for a wording, until a person splits its match', async () => {
    const project = new Project();
    const sentTo = await withTriager(project, credulous);
    const job = await project.triage([
      { id: 'a', output: OPERATOR },
      { id: 'b', output: MISMATCH },
      { id: 'c', output: MISMATCH },
    ]);
    expect(job.b).toMatchObject({ verdict: 'repeat', sameAs: 'a', settledBy: 'cheap', why: "one column's type" });
    expect(job.c).toMatchObject({
      verdict: 'repeat',
      issues: [1],
      settledBy: 'rule',
      why: expect.stringContaining('cheap tier'),
    });
    expect(await project.json('costs')).toContainEqual(
      expect.objectContaining({ role: 'triager', tier: 'cheap', calls: 2 }),
    );
    await project.json('issues', 'split', 1, 'b');
    expect((await project.triage([{ id: 'd', output: MISMATCH }])).d).toMatchObject({ issues: [2], sameAs: 'b' });
    expect(sentTo('triager')).toHaveLength(2);
    expect((await project.json('calibrate')).filter(({ name }) => name === 'same cause')).toMatchObject([
      { name: 'same cause', examples: 1, tiers: [{ tier: 'local', trials: 0 }] },
    ]);
  });

  it("reads the redacted log, searches only its own repository, and hears of its calls' mistakes", async () => {
    const project = new Project();
    await project.triage([{ output: OPERATOR }, { repo: 'acme/other', output: `${OPERATOR} elsewhere` }]);
    const calls = [
      ['read_log', { from: 'top' }],
      ['read_log', { from: 1 }],
      ['search_exact', { text: 'BIGINT = c' }],
      ['drop_tables', {}],
    ];
    const sentTo = await withTriager(project, (body) =>
      calls.length > 0 ? call(body, ...calls.shift()) : say(body, 'repeat of 1: so it says'),
    );
    const { b } = await project.triage([{ id: 'b', output: `DB_PASSWORD=hunter2\n${MISMATCH}` }]);
    const [mistake, log, hits, unknown] = resultsIn(sentTo('triager').at(-1));
    expect([mistake, log, unknown]).toEqual([
      expect.stringContaining('expected number'),
      expect.stringContaining('DB_PASSWORD=[REDACTED]'),
      expect.stringContaining('no such tool'),
    ]);
    expect([JSON.parse(hits).issue, b.verdict]).toEqual([2, 'new']);
  });

  it('cannot outweigh a difference that matters, nor make an issue a catch-all', async () => {
    const project = new Project();
    await withTriager(project, credulous);
    const wordings = FAULTS.flatMap((fault) => [fault.replace('%', 'cart'), fault.replace('%', 'login')]);
    const job = await project.triage([
      { repo: 'a', output: "Error: Cannot find module 'pg'" },
      { repo: 'a', id: 'redis', output: "Error: Cannot find module 'redis'" },
      ...[OPERATOR, ...wordings.slice(0, MAX_MODEL_MATCHES + 1)].map((output, at) => ({ id: `w${at}`, output })),
    ]);
    expect(
      [job.redis, job[`w${MAX_MODEL_MATCHES}`], job[`w${MAX_MODEL_MATCHES + 1}`]].map(({ verdict }) => verdict),
    ).toEqual(['new', 'repeat', 'new']);
  });

  it.each([
    ['is down', () => anthropicFault(529, 'overloaded_error', { 'retry-after': '0' })],
    ['never stops', (body) => call(body, 'search_exact', { text: 'bigint' })],
  ])('leaves a job new when it %s', async (_, handle) => {
    const project = new Project();
    await withTriager(project, handle);
    const { rows, stderr, status } = await project.run([
      'triage',
      '--json',
      project.manifest([{ output: OPERATOR }, { output: MISMATCH }]),
    ]);
    expect([status, rows.map(({ verdict }) => verdict), stderr]).toEqual([
      0,
      ['new', 'new'],
      expect.stringContaining('counts as new'),
    ]);
  });
});

describe('the same-cause question', () => {
  it('is settled by a decider that is sure, learns from merges, and keeps nothing waiting', async () => {
    const project = new Project();
    const { url } = await serve((body) => jevReply(body, () => (body.state.latest.includes('stopped') ? 0.99 : 0.8)));
    writeFiles(project.folder, {
      'config.json': JSON.stringify({ models: { decider: { model: 'typesafe/jev-1.14.0', baseUrl: url } } }),
    });
    project.env.CULPRIT_CONFIG = join(project.folder, 'config.json');
    const drained = (end) => `Error: the queue of pending orders could not be drained before the worker ${end}`;
    const job = await project.triage(['quit', 'stopped', 'slept'].map((id) => ({ id, output: drained(id) })));
    expect([job.stopped, job.slept]).toMatchObject([
      { verdict: 'repeat', settledBy: 'decider', sameAs: 'quit' },
      { verdict: 'new' },
    ]);
    await project.json('issues', 'merge', 1, 2);
    expect([await project.json('review'), (await project.json('calibrate'))[0].examples]).toEqual([[], 1]);
  });
});
