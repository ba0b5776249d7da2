import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { launchChromium } from './chromium.ts';

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

export const PHONE = { width: 375, height: 740 };
const DESKTOP = { width: 1280, height: 800 };
const PATIENCE_MS = 30_000;

export const soon = (check) => vi.waitFor(check, { timeout: PATIENCE_MS, interval: 50 });

/** A page on the server. The test fails if a script throws, the policy is broken, or another host is called. */
export async function visit(server, path) {
  const context = await browser.newContext({ baseURL: server.url, viewport: DESKTOP });
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', ({ message }) => faults.push(message));
  page.on(
    'console',
    (entry) => entry.type() === 'error' && !entry.text().startsWith('Failed to load') && faults.push(entry.text()),
  );
  page.on('request', (request) => request.url().startsWith(server.url) || faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(path);
  return page;
}

export const shows = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();
export const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
export const follow = (within, name) => within.getByRole('link', { name }).first().click();

/** Holds the page to axe-core in light on a desktop and in dark on a phone, where it must not scroll sideways. */
export async function expectAccessible(page) {
  await page.waitForFunction(() => !document.querySelector('.skeleton, .stale, .is-awaited'));
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  for (const [colorScheme, viewport] of [
    ['dark', PHONE],
    ['light', DESKTOP],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    await page.waitForFunction(
      (isDark) => /\((\d+)/.exec(getComputedStyle(document.body).color)[1] > 128 === isDark,
      colorScheme === 'dark',
    );
    const { violations, overflow } = await page.evaluate(async () => {
      for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
      const { violations } = await window.axe.run({ resultTypes: ['violations'], preload: false });
      return { violations, overflow: document.documentElement.scrollWidth - innerWidth };
    });
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const found = serious.map(({ id, nodes: [node] }) => `${id}: ${node.html} ${node.failureSummary}`);
    expect([colorScheme, found, Math.max(0, overflow)]).toEqual([colorScheme, [], 0]);
  }
}
