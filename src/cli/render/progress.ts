import type { Progress } from '../../app/triage.ts';
import { showStatus } from '../output.ts';
import { count } from './style.ts';

const BAR_WIDTH = 24;
const REDRAW_MS = 80;
/** Work that ends sooner than this needs no bar. */
const PATIENCE_MS = 300;

export function progressBar(): (progress: Omit<Progress, 'doing'> & { doing: string }) => void {
  let nextDraw = performance.now() + PATIENCE_MS;
  return ({ doing, done, total, lines }) => {
    if (performance.now() < nextDraw) return;
    nextDraw = performance.now() + REDRAW_MS;
    const filled = Math.min(BAR_WIDTH, Math.round((BAR_WIDTH * done) / Math.max(1, total)));
    const bar = '█'.repeat(filled) + '░'.repeat(BAR_WIDTH - filled);
    const text = `${doing.padEnd(13)} ${bar} ${count(done)}/${count(total)}${lines ? ` · ${count(lines)} lines` : ''}`;
    showStatus(text.slice(0, (process.stderr.columns || 80) - 1));
  };
}
