const SCROLL_FRAMES = 300;
const PIXELS_A_FRAME = 100;

export const quantile = (values, share) =>
  Math.round(values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1]);

/** Runs in the page, before its own script. It notes when the frame that first holds all the selectors is done. */
export function watchContent() {
  const selectors = JSON.parse(sessionStorage.getItem('selectors') ?? '[]');
  window.shown = new Promise((resolve) => {
    const onFrame = () => {
      if (!selectors.every((selector) => document.querySelector(selector))) return requestAnimationFrame(onFrame);
      // A message is handled only once this frame has been painted.
      const channel = new MessageChannel();
      channel.port1.onmessage = () => resolve(performance.now());
      channel.port2.postMessage(0);
    };
    requestAnimationFrame(onFrame);
  });
}

/** Milliseconds from the start of a full page load until its content is on show. */
export async function timeLoad(page, url, selectors) {
  await page.evaluate((given) => sessionStorage.setItem('selectors', JSON.stringify(given)), selectors);
  await page.goto(url, { waitUntil: 'commit' });
  return page.evaluate(() => window.shown);
}

/** Scrolls the open log from its middle, and gives the gaps between frames and the share that lacked a line in view. */
export async function timeScroll(page) {
  await page.getByRole('button', { name: 'Unfold all' }).click();
  await page.locator('.log').evaluate((log) => log.scrollTo(0, log.scrollHeight / 2));
  await page.waitForTimeout(1000);
  const { gaps, blank } = await page.locator('.log').evaluate(
    async (log, [frames, pixels]) => {
      const result = { gaps: [], blank: 0 };
      const { left, bottom } = log.getBoundingClientRect();
      for (let last = await new Promise(requestAnimationFrame); result.gaps.length < frames; ) {
        log.scrollTop += pixels;
        const now = await new Promise(requestAnimationFrame);
        result.gaps.push(now - last);
        if (!document.elementFromPoint(left + 200, bottom - 30)?.closest('.log-line:not(.is-awaited), .log-step'))
          result.blank++;
        last = now;
      }
      return result;
    },
    [SCROLL_FRAMES, PIXELS_A_FRAME],
  );
  return {
    medianFrameMs: quantile(gaps, 0.5),
    p95FrameMs: quantile(gaps, 0.95),
    framesWithoutLines: `${blank} of ${gaps.length}`,
  };
}
