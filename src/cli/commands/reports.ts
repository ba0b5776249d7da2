import { currentHistory } from '../../app/decision-history.ts';
import { costsIn } from '../../decide/log/costs.ts';
import { DAY_MS } from '../../triage/history.ts';
import { embeddingProgress, openCascade } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, showStatus, tell } from '../output.ts';
import { renderCalibration } from '../render/calibration.ts';
import { renderCosts } from '../render/costs.ts';
import { withStore } from '../session.ts';

export async function calibrate(flags: GlobalFlags): Promise<void> {
  const cascade = await openCascade(flags);
  const calibrations = await withStore(flags, 'calibrate', async (store) =>
    cascade.calibrate({ ...embeddingProgress(), history: await currentHistory(store, cascade) }),
  );
  showStatus('');
  if (calibrations.length === 0) tell('There is too little data: no question has been asked yet.');
  await (flags.json
    ? printJson(calibrations)
    : printLines(calibrations.flatMap((each) => ['', ...renderCalibration(each)]).slice(1)));
}

export async function costs(flags: GlobalFlags & { days?: number }): Promise<void> {
  const cascade = await openCascade(flags);
  const since = new Date(flags.days ? Math.max(0, Date.now() - flags.days * DAY_MS) : 0).toISOString();
  const rows = await withStore(flags, 'costs', async (store) => costsIn(await currentHistory(store, cascade), since));
  await (flags.json ? printJson(rows) : printLines(renderCosts(rows)));
}
