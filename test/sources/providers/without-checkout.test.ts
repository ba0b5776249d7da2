import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { investigateIssues } from '../../../src/investigate/investigate.ts';
import { verify } from '../../../src/investigate/verify.ts';
import { listIssues } from '../../../src/store/postgres/issues.ts';
import { openStore } from '../../../src/store/store.ts';
import { holdsFix } from '../../../src/triage/regression.ts';
import { Project } from '../../support/cli.ts';
import { GitHubServer } from '../../support/github-server.ts';
import { started } from './support.ts';

test("suspects, verification and regressions work from a provider's commits, and outlast its outage", async () => {
  const { fake, repo, open } = await started(GitHubServer);
  const good = repo.commit('Start');
  const guilty = repo.commit('Rename the helper', {
    'src/cart.js': '@@ -1 +1 @@\n-function applyCoupon() {\n+function redeem() {',
  });
  const bad = repo.commit('Tune the logo', { 'src/logo.js': '@@ -1 +1 @@\n-size = 1\n+size = 2' });
  const later = repo.commit('Mend the cart');
  const project = new Project();
  const output = 'ReferenceError: applyCoupon is not defined\n    at total (src/cart.js:9:3)';
  await project.triage([{ commit: good }, { commit: bad, output }, { commit: bad, output }]);
  const store = await openStore(join(project.folder, '.data'), { command: 'test' });
  onTestFinished(() => store.close());
  const issues = await listIssues(await store.postgres(), [1]);

  async function outcome({ commits }) {
    const [{ finding, facts }] = await investigateIssues(store, issues, { checkoutOf: async () => commits });
    const suspects = [guilty, later].map((commit) => ({ commit, why: 'it fits' }));
    const { faults } = await verify({ blame: 'change', evidence: finding.evidence, suspects }, facts);
    const job = { ...facts.first, commit: later };
    return {
      finding,
      faults,
      isRegression: await holdsFix(job, { ...issues[0], fixCommit: bad }, facts.history, commits),
    };
  }

  const [working, cutOff] = [await open(), await open()];
  expect(await outcome(working)).toMatchObject({
    finding: { suspects: [{ commit: guilty }] },
    faults: [expect.stringContaining(`${later} is not in the code that first failed`)],
    isRegression: true,
  });
  fake.down = true;
  expect(await outcome(cutOff)).toMatchObject({
    finding: {
      suspects: [],
      notes: expect.arrayContaining([expect.stringContaining('could not be fetched. GitHub answered 503')]),
    },
    faults: Array(2).fill(expect.stringContaining('could not be checked')),
    isRegression: false,
  });
});
