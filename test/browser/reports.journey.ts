import { expect, it } from 'vitest';
import { noul } from '../../src/decide/index.ts';
import { expectAccessible, follow, press, shows, soon, visit } from '../support/browser.ts';
import { CAUSE, cascadeWith, scripted } from '../support/cascade.ts';
import { Project } from '../support/cli.ts';
import { running } from '../support/service.ts';

it('signs in to an empty install, and says when something is missing or the server is gone', async () => {
  const server = await running(new Project(), ['serve'], { CULPRIT_TOKEN: 'open-sesame' });
  const page = await visit(server, '/issues/7?from=chat');
  const signIn = async (token) => {
    await page.getByLabel('Token').fill(token);
    await press(page, 'Sign in');
  };
  await signIn('open');
  await shows(page, 'That is not the token');
  await expectAccessible(page);
  await signIn('open-sesame');
  await shows(page, 'There is no issue 7');
  expect(page.url()).toBe(`${server.url}/issues/7?from=chat`);

  await page.goto('/nowhere');
  await shows(page, 'There is no page at this address');
  await follow(page, 'Go to the issues');
  await shows(page, 'culprit serve github:owner/repo');
  await expectAccessible(page);
  await press(page, 'Use the dark theme');
  await press(page, 'Sign out');
  await signIn('open-sesame');
  await shows(page, 'No jobs yet');
  expect(await page.evaluate(() => getComputedStyle(document.body).colorScheme)).toBe('dark');

  server.child.kill();
  await server.done;
  await follow(page, 'Costs');
  await shows(page, 'The server does not answer');
});

it('works the queue of decisions by keyboard, and plots how far a tier can be trusted', async () => {
  const project = new Project();
  const data = project.env.CULPRIT_DATA;
  const cascade = cascadeWith({ data, cheap: scripted(({ sure }) => ['network', sure]) });
  for (let at = 0; at < 80; at++)
    await cascade.compare({ at, sure: 0.5 + at / 200 }, CAUSE, { answer: at < 4 ? 'code' : 'network' });
  const unsure = await cascade.decide({ log: '<b>it broke</b>', sure: 0.1 }, CAUSE);
  const risky = await cascadeWith({ data }).decide('drop the table', noul('May it run?', { action: 'irreversible' }));
  const page = await visit(await running(project), '/decisions');
  await shows(page, 'log: <b>it broke</b>');
  await expectAccessible(page);

  await page.keyboard.press('j');
  await shows(page, 'Irreversible');
  for (const key of ['y', 'n', 'Enter']) await page.keyboard.press(key);
  await shows(page, '1 waiting');
  for (const key of ['1', 'Enter']) await page.keyboard.press(key);
  await shows(page, 'Nothing waits for a person');
  expect([cascade.answerTo(risky), cascade.answerTo(unsure)]).toEqual([false, 'network']);

  await follow(page, 'Calibration');
  await page
    .getByRole('img', { name: /^Reliability.*right in \d+ trials/ })
    .locator('canvas')
    .waitFor();
  await page
    .getByRole('img', { name: /^Coverage against error.*from confidence 0\.50/ })
    .locator('canvas')
    .waitFor();
  await shows(page, 'Agreed with the old path');
  await expectAccessible(page);
});

it("shows CI's health, and runs SQL behind the guard", async () => {
  const project = new Project();
  const commit = 'c'.repeat(40);
  const output = 'FAILED tests/test_tax.py::test_rate - AssertionError: make not found';
  await project.triage([
    { workflow: 'Nightly', commit, output },
    { workflow: 'Nightly', commit },
  ]);
  const page = await visit(await running(project), '/health');
  await shows(page.getByRole('row', { name: 'Nightly' }), '50%');
  await shows(page.getByRole('region', { name: 'Flakiest tests' }), 'test_rate');
  await shows(page.getByRole('region', { name: 'Slowest steps' }), 'Run make test');
  await expectAccessible(page);

  await follow(page, 'SQL');
  await shows(page, 'step_timings');
  const run = async (query) => {
    await page.getByLabel('Query').fill(query);
    await page.keyboard.press('Control+Enter');
  };
  await run('DROP TABLE jobs');
  await shows(page.getByRole('alert'), /\w/);
  await run("SELECT 18446744073709551615 AS big, '<i>text</i>' AS tag");
  await soon(async () =>
    expect(await page.getByRole('cell').allTextContents()).toEqual(['18446744073709551615', '<i>text</i>']),
  );
  for (const example of await page.getByRole('group', { name: 'Examples' }).getByRole('button').all()) {
    const [response] = await Promise.all([page.waitForResponse('**/api/sql'), example.click()]);
    expect((await response.json()).length).toBeGreaterThan(0);
  }
  await press(page, 'Search all logs');
  await shows(page, 'make not found');
  await expectAccessible(page);
  await follow(page.getByRole('table'), 'job-1');
  await shows(page.locator('.log-line.picked'), 'make not found');
});
