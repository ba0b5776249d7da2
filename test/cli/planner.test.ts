import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Project } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { brokenProject, ERROR, ERROR_LINE, WARNING, WARNING_LINE } from '../support/incident.ts';
import { anthropicFault, call, claudeReply, inTurn, resultsIn, say, withModels } from '../support/model-server.ts';

function configure(project, settings) {
  writeFiles(project.folder, { 'config.json': JSON.stringify({ auditShare: 0, ...settings }) });
  project.env.CULPRIT_CONFIG = join(project.folder, 'config.json');
}

const toFrontier = (body) => claudeReply(body, () => 'frontier');
const briefingIn = (body) => JSON.parse(body.messages[0].content[0].text);

/** Quotes the issue's first symptom as its proof. */
const quoting = (more) => (body) => {
  const [{ title, job, line }] = briefingIn(body).symptoms;
  const claim = {
    cause: `Because ${title}`,
    blame: 'unknown',
    suspects: [],
    evidence: [{ job, n: line, text: title }],
    fix: 'Mend it',
  };
  return call(body, 'submit_finding', { ...claim, ...more?.(title) });
};

describe('an investigation with models', () => {
  it('has readers read, keeps the log from the planner, and shows a verified finding with its trace', async () => {
    const { project, commits, claim } = await brokenProject();
    const invented = { job: 'f1', n: 2, text: 'the moon is full' };
    const sentTo = await withModels(project, {
      planner: inTurn(
        ['sql', { query: 'SELECT text FROM log_lines' }],
        ['sql', { query: 'SELECT repo, sum(failures) AS failed FROM failure_rates GROUP BY repo' }],
        ['send_readers', { briefs: ['Compare f1 with a pass', 'Read the diff'] }],
        ['submit_finding', claim],
      ),
      reader: inTurn(
        ['compare_with_passing', { job: 'f1' }],
        ['git_diff', { to: commits.guilty }],
        ['report', { answer: 'A number now', quotes: [...claim.evidence, invented] }],
      ),
    });
    const { rows, stderr } = await project.run(['investigate', 1, '--json']);
    expect(rows).toMatchObject([
      {
        standing: 'verified',
        cause: claim.cause,
        fix: claim.fix,
        suspects: [{ commit: commits.guilty, subject: 'Tidy' }],
        evidence: claim.evidence,
      },
    ]);
    expect(stderr).toContain('reader 2 brief Read the diff');

    const planner = sentTo('planner');
    const [refused, counted, reported] = resultsIn(planner.at(-1));
    expect([refused, counted]).toEqual([
      'Error: The table log_lines is not open to you.',
      'repo\tfailed\nacme/shop\t2',
    ]);
    expect(reported).toMatch(/reader 1: .*A number now.*1 of its quotes were not/);
    expect(JSON.stringify(planner)).not.toMatch(/log-only-words|the moon/);
    expect(new Set(planner.map(({ system, tools }) => JSON.stringify([system, tools]))).size).toBe(1);
    expect(planner[0].system[0]).toMatchObject({
      text: expect.stringContaining('0 if none'),
      cache_control: { type: 'ephemeral' },
    });

    const reader = sentTo('reader').at(-1);
    expect(resultsIn(reader)).toEqual([
      expect.stringMatching(/Only in job f1:[\s\S]*taxRate[\s\S]*all 12 checks/),
      expect.stringContaining('+export const taxRate = 1;'),
    ]);
    expect(resultsIn(reader)[0]).not.toContain(WARNING);
    expect([reader.model, reader.tools.some(({ name }) => name === 'send_readers')]).toEqual([
      'claude-haiku-5-5',
      false,
    ]);

    const costs = await project.json('costs');
    expect(costs).toMatchObject([
      { role: 'planner', calls: 4 },
      { role: 'reader', calls: 6 },
    ]);
    expect(rows[0].usd).toBeCloseTo(costs[0].usd + costs[1].usd, 9);
    expect((await project.run(['issues', 'show', 1])).stdout).toMatch(
      /Cause +taxRate became[\s\S]*planner sql SELECT repo[\s\S]*code check verified/,
    );
  });

  it('sends a failed claim back once, and then shows it as unverified', async () => {
    const { project, claim } = await brokenProject();
    const scared = { ...claim, cause: 'The key', evidence: [{ job: 'f1', n: WARNING_LINE, text: WARNING }] };
    const sentTo = await withModels(project, { planner: inTurn(['submit_finding', scared]) });
    const [finding] = await project.json('investigate', 1);
    expect(finding).toMatchObject({
      standing: 'unverified',
      unverified: { cause: 'The key' },
      cause: expect.stringContaining('taxRate'),
    });
    expect(finding.evidence[0].n).toBe(ERROR_LINE);
    expect(sentTo('planner').map(resultsIn)).toEqual([[], [expect.stringContaining('no evidence')]]);
    await withModels(project, { planner: inTurn(['submit_finding', scared], ['submit_finding', claim]) });
    expect(await project.json('investigate', 1)).toMatchObject([{ standing: 'verified' }]);
  });

  it('takes up where a failure left it, without sending its readers again', async () => {
    const { project, claim } = await brokenProject();
    const send = ['send_readers', { briefs: ['Look'] }];
    const down = anthropicFault(529, 'overloaded_error', { 'retry-after': '0' });
    await withModels(project, {
      planner: (body) => (resultsIn(body).length > 0 ? down : call(body, ...send)),
      reader: inTurn(['report', { answer: 'A number now' }]),
    });
    const [partial] = await project.json('investigate', 1);
    const sentTo = await withModels(project, { planner: inTurn(['submit_finding', claim]) });
    const [finding] = await project.json('investigate', 1);
    expect(briefingIn(sentTo('planner')[0]).earlierReaders.join()).toContain('A number now');
    expect([partial.standing, finding.standing, finding.usd > partial.usd]).toEqual(['partial', 'verified', true]);
  });

  it('blames a regression on what broke it again, and a squashed branch on its squash', async () => {
    const { project, repository, claim } = await brokenProject();
    const [fix, again] = ['() => 1', '2'].map((value) =>
      repository.commit(value, { 'tax.js': `export const taxRate = ${value};\n` }),
    );
    await project.triage([{ commit: fix }, { commit: fix }]);
    await project.json('issues', 'resolve', 1, '--commit', fix);
    repository.git('checkout', '--quiet', '-b', 'feature', fix);
    const onBranch = repository.commit('Try', { 'tax.js': 'export const taxRate = 2;\n' });
    await project.triage([
      { branch: 'feature', commit: onBranch, output: ERROR },
      { id: 'back', commit: again, output: ERROR },
    ]);
    const blaming = (commit) => [
      'submit_finding',
      { ...claim, evidence: [{ job: 'back', n: 5, text: ERROR }], suspects: [{ commit, why: 'so' }] },
    ];
    await withModels(project, { planner: inTurn(blaming(claim.suspects[0].commit), blaming(again)) });
    expect(await project.json('investigate', 1)).toMatchObject([
      { standing: 'verified', firstBad: again, suspects: [{ commit: again }] },
    ]);
  });

  it('ends in a partial finding, whatever stops it', async () => {
    const { project } = await brokenProject();
    const looping = inTurn(['send_readers', { briefs: ['Look', 'Look again'] }]);
    const reader = (body) => say(body, 'la la la');
    for (const [planner, settings, fault] of [
      [looping, {}, 'no answer in 10 turns'],
      [(body) => say(body, 'la la la'), {}, 'submitted no finding'],
      [inTurn(['submit_finding', { cause: 7 }]), {}, 'no answer in 10 turns'],
      [looping, { investigationUsd: 0.15 }, 'cap of $0.15'],
      [() => undefined, { investigationSeconds: 2 }, 'time ran out'],
      [() => anthropicFault(529, 'overloaded_error', { 'retry-after': '0' }), {}, 'HTTP 529'],
    ]) {
      configure(project, settings);
      const sentTo = await withModels(project, { planner, reader });
      const [finding] = await project.json('investigate', 1);
      expect(finding).toMatchObject({
        standing: 'partial',
        faults: [expect.stringContaining(fault)],
        suspects: [{ subject: 'Tidy' }],
      });
      expect(sentTo('reader').filter(({ messages }) => messages.length === 1).length).toBeLessThanOrEqual(8);
      expect(finding.usd).toBeLessThanOrEqual(settings.investigationUsd ?? 1);
    }
  });
});

describe('triage with models', () => {
  it('investigates live issues once each, the costliest first, and owes what a model could not do', async () => {
    const project = new Project();
    configure(project, {});
    await withModels(project, { router: toFrontier, planner: () => anthropicFault(401, 'authentication_error') });
    const manifest = project.manifest([
      { output: 'Error: long since gone' },
      { output: 'Error: a rare thing', hours: 500 },
      { output: ERROR },
      { output: ERROR },
      { output: "Error: one author's slip", branch: 'fix', pullRequest: 4 },
      { output: 'cp: error writing out.bin: No space left on device' },
    ]);
    expect(await project.run(['triage', manifest])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/3 issues wait.*#3.*401/),
    });
    const sentTo = await withModels(project, { router: toFrontier, planner: quoting() });
    expect((await project.run(['triage', manifest])).stdout).toContain(`Cause Because ${ERROR}`);
    await project.triage([{ output: ERROR }]);
    expect(sentTo('planner').map((body) => briefingIn(body).issue)).toEqual([3, 2]);
  });

  it('lets the cheap model try, and the frontier one take over if it fails', async () => {
    const project = new Project();
    configure(project, {});
    const planner = (body) =>
      body.model.includes('haiku') && briefingIn(body).issue === 2 ? say(body, 'no idea') : quoting()(body);
    await withModels(project, { router: (body) => claudeReply(body, () => 'cheap'), planner });
    await project.triage([{ output: ERROR }, { output: 'Error: a hard thing' }]);
    const by = async (id) => (await project.json('issues', 'show', id))[0].finding.by;
    expect([await by(1), await by(2)]).toEqual(['claude-haiku-5-5', 'claude-opus-5-6']);
  });

  it("merges an issue whose finding names another's cause, so that later jobs are repeats", async () => {
    const project = new Project();
    configure(project, {});
    await withModels(project, {
      router: toFrontier,
      planner: quoting(
        (title) =>
          title !== ERROR && {
            sameAsIssue: 1,
            evidence: [
              { job: 'a', n: 5, text: ERROR },
              { job: 'b', n: 5, text: title },
            ],
          },
      ),
    });
    await project.triage([{ id: 'a', output: ERROR }]);
    const { b } = await project.triage([{ id: 'b', output: 'Error: totals are not numbers' }]);
    expect(b).toMatchObject({ verdict: 'repeat', sameAs: 'a', issues: [1], settledBy: 'frontier' });
    expect((await project.json('issues', 'show', 1))[0].finding.cause).toContain('totals');
    expect((await project.triage([{ id: 'c', output: 'Error: totals are not numbers' }])).c.issues).toEqual([1]);
    expect((await project.json('calibrate')).find(({ name }) => name === 'same cause').examples).toBe(1);
  });
});
