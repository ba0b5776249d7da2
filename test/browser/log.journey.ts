import { expect, it } from 'vitest';
import { press, shows, soon, visit } from '../support/browser.ts';
import { Project } from '../support/cli.ts';
import { running } from '../support/service.ts';

/** More than fit the tallest element that the viewer makes. */
const LINES = 300_000;
const MARKUP = '</code><script>alert(1)</script>';

it('opens a long log at its failure, and reaches any line by scrolling, search or link', async () => {
  const project = new Project();
  // Line n says `item n`.
  const before = ['##[group]Run make all', ...Array.from({ length: LINES - 2 }, (_, at) => `item ${at + 3}`)];
  before[1000] = `needle ${MARKUP}`;
  before[250_000] = 'a second Needle';
  await project.triage([{ id: 'runs/1 #a', before, output: 'Error: no page named intro' }]);
  const page = await visit(await running(project), `/log?job=${encodeURIComponent('runs/1 #a')}`);
  const log = page.getByRole('region', { name: 'Log', exact: true });
  const middleLine = () =>
    log.evaluate((element) => {
      const { left, top, height } = element.getBoundingClientRect();
      const row = document.elementFromPoint(left + 200, top + height / 2).closest('.log-line');
      return { n: Number(row.firstChild.textContent), text: row.lastChild.textContent };
    });

  await shows(log.locator('.symptom'), 'no page named intro');
  await log.getByRole('button', { name: 'Run make all', expanded: false }).click();
  await shows(log, /^item 5$/);
  await log.evaluate((element) => element.scrollTo(0, element.scrollHeight / 2));
  const dragged = await soon(async () => {
    const { n, text } = await middleLine();
    expect([text, Math.abs(n - LINES / 2) < 100]).toEqual([`item ${n}`, true]);
    return n;
  });
  expect(await page.locator('.log-line').count()).toBeLessThan(100);
  await log.hover();
  await page.mouse.wheel(0, 22 * 50);
  await soon(async () => expect(await middleLine()).toEqual({ n: dragged + 50, text: `item ${dragged + 50}` }));
  await log.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await shows(log, 'Process completed');

  await press(page, 'Unfold all');
  await press(page, 'Fold all');
  await page.getByRole('searchbox').fill('needle');
  await shows(page, '1 of 2');
  await soon(async () => expect(await log.locator('.picked code').textContent()).toBe(`needle ${MARKUP}`));
  await page.keyboard.press('Enter');
  await shows(log.locator('.picked mark'), /^Needle$/);

  await log.getByRole('link', { name: 'Line 250004', exact: true }).click();
  await page.reload();
  await shows(log.locator('.picked'), 'item 250004');
  expect(Math.abs((await middleLine()).n - 250_004)).toBeLessThan(10);
  await page.keyboard.press('f');
  await shows(log.locator('.symptom'), 'no page named intro');
});
