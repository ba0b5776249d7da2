import { expect, it } from 'vitest';
import { expectAccessible, follow, press, shows, soon, visit } from '../support/browser.ts';
import { Project } from '../support/cli.ts';
import { writeFiles } from '../support/files.ts';
import { brokenProject, ERROR, ERROR_LINE } from '../support/incident.ts';
import { call, inTurn, resultsIn, withModels } from '../support/model-server.ts';
import { running } from '../support/service.ts';

const MARKUP = '<img src=x onerror=alert(1)><b id=made>bold</b>';
const titles = (page) => page.locator('.issue-title').allTextContents();

it('leads from the list to the guilty commit and the exact line', async () => {
  const { project, commits } = await brokenProject();
  const page = await visit(await running(project), '/');
  await shows(page, 'foreign-words');
  await expectAccessible(page);

  await page.keyboard.press('/');
  await page.keyboard.type('TAXRATE');
  await soon(async () => expect(await titles(page)).toEqual([ERROR]));
  await page.reload();
  await soon(async () => expect(await titles(page)).toEqual([ERROR]));
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');

  await shows(page, 'This commit most likely broke it');
  await page
    .getByRole('img', { name: `Suspect ${commits.guilty.slice(0, 7)}` })
    .locator('canvas')
    .waitFor();
  await shows(page, 'No model is named');
  await shows(page, 'Repeat of f1: the same symptoms');
  await expectAccessible(page);
  await follow(page, `${ERROR_LINE} ${ERROR}`);
  await soon(async () => expect(await page.locator('.log-line.picked.symptom code').textContent()).toBe(ERROR));
  await expectAccessible(page);
});

it('merges, splits and resolves, and says why a fix could not start', async () => {
  const project = new Project();
  await project.triage([{ output: 'Error: no page named intro' }, { output: `Error: ${MARKUP}`, job: MARKUP }]);
  const page = await visit(await running(project), '/issues/1');
  const dialog = page.getByRole('dialog');

  await press(page, 'Merge');
  await dialog.getByLabel(MARKUP).check();
  await expectAccessible(page);
  await press(dialog, 'Merge 1 issue');
  await dialog.waitFor({ state: 'hidden' });
  expect(await project.json('issues')).toMatchObject([{ id: 1, jobs: 2 }]);
  await page.goto('/issues/2');
  await page.waitForURL('/issues/1');

  await press(page, 'Split');
  await dialog.getByLabel(MARKUP).check();
  await press(dialog, 'Move to a new issue');
  await page.getByRole('heading', { level: 1, name: MARKUP }).waitFor();
  expect(await page.locator('#made, img').count()).toBe(0);

  await press(page, 'Fix');
  await press(dialog, 'Start the fix');
  await shows(page, 'A fix needs git');

  await press(page, 'Resolve');
  await dialog.getByRole('textbox').fill('no commit');
  await press(dialog, 'Resolve');
  await shows(dialog, 'is not a commit');
  await dialog.getByRole('textbox').fill('abcdef12');
  await page.keyboard.press('Enter');
  await dialog.waitFor({ state: 'hidden' });
  await follow(page, 'Issues');
  await follow(page, 'Resolved 1');
  await soon(async () => expect(await titles(page)).toEqual([expect.stringContaining(MARKUP)]));
});

it("shows an investigation's readers while it runs, and then its finding and cost", async () => {
  const { project, claim } = await brokenProject();
  const query = 'SELECT sum(failures) AS failed FROM failure_rates';
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await withModels(project, {
    planner: inTurn(
      ['sql', { query }],
      ['send_readers', { briefs: ['Compare f1 with a pass'] }],
      ['submit_finding', { ...claim, cause: MARKUP }],
    ),
    reader: async (body) =>
      resultsIn(body).length === 0
        ? call(body, 'compare_with_passing', { job: 'f1' })
        : released.then(() => call(body, 'report', { answer: 'It is a number now' })),
  });
  const server = await running(project);
  const page = await visit(server, '/issues/1');
  await shows(page, 'No model has looked');
  // Another process investigates, as a worker would.
  const investigating = project.json('investigate', 1);
  const reader = page.locator('.agent .agent', { hasText: 'Reader 1' });
  await shows(reader, 'compare with passing');
  await shows(page, 'Running');
  expect(await page.getByRole('button', { name: 'Investigate' }).isDisabled()).toBe(true);
  await page.getByText(query).click();
  await shows(page, 'Open in the SQL console');
  await expectAccessible(page);

  release();
  await investigating;
  await shows(page.locator('.finding'), MARKUP);
  await shows(reader, 'It is a number now');
  await shows(page, /\$0\.\d+ in all/);
  expect(await page.locator('#made, img').count()).toBe(0);
  await Promise.all([page.waitForResponse('**/investigate'), press(page, 'Investigate')]);

  await follow(page, 'Costs');
  await shows(page.getByRole('region', { name: 'Spend by model' }), 'planner · frontier');
  await page.getByLabel('Tokens a reply').fill('1000000');
  await shows(page, /^\$(59|60)\.\d\d saved/);
  await expectAccessible(page);
});

it("charts an issue in a stream, and leads to its events, which are no CI's", async () => {
  const project = new Project();
  const start = Date.parse('2026-03-01');
  const event = (minute, message) => JSON.stringify({ time: start + minute * 60_000, source: 'door', message });
  const routine = Array.from({ length: 300 }, (_, minute) => event(minute, 'badge accepted'));
  const forced = [300, 301, 302].map((minute) => event(minute, '<b>forced</b> open'));
  writeFiles(project.folder, { 'doors.jsonl': `${[...routine, '', ...forced].join('\n')}\n` });
  await project.json('triage', 'events:doors.jsonl');
  const page = await visit(await running(project), '/');
  await follow(page, 'New kind: <b>forced</b> open');
  await page.getByRole('img', { name: 'This issue is about 3 of 303 events' }).locator('canvas').waitFor();
  await expectAccessible(page);
  await follow(page, 'Open the log');
  await shows(page.locator('.log-line.picked'), '<b>forced</b> open');
  expect(await page.locator('.log-line.is-absent').allTextContents()).toEqual(['301']);
  await page.goBack();
  await follow(page, 'new-2026-03-01T05');
  await shows(page.locator('.log-line').nth(2), '05:02:00');
  await follow(page, 'CI health');
  await shows(page, 'No jobs yet');
});
