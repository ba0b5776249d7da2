import { pino } from 'pino';
import { cascadeOptions, type Listener } from '../../app/cascade.ts';
import {
  type Answering,
  loadAnswering,
  loadConfig,
  loadRetention,
  loadServers,
  loadSweepSeconds,
} from '../../app/config.ts';
import { CostReports } from '../../app/cost-report.ts';
import { Refusal } from '../../app/errors.ts';
import { Pipeline } from '../../app/pipeline.ts';
import { ReviewDesk } from '../../app/review-desk.ts';
import { FixRuns } from '../../app/service/fix-runs.ts';
import { Service } from '../../app/service/service.ts';
import { loadSettings } from '../../app/settings.ts';
import { Cascade } from '../../decide/cascade.ts';
import { type Access, type AccessFlags, loadAccess } from '../../server/access.ts';
import { listen } from '../../server/listen.ts';
import { Monitor } from '../../server/monitor.ts';
import { serverRoutes, workerRoutes } from '../../server/routes.ts';
import { parseAddress } from '../../sources/providers/address.ts';
import type { Address } from '../../sources/providers/provider.ts';
import { openDoor } from '../../store/door/host.ts';
import { type GlobalFlags, UsageError } from '../flags.ts';
import { printJson } from '../output.ts';
import { withStore } from '../session.ts';
import { stopSignal } from '../signals.ts';

/** The longest that a timer can wait. */
const MAX_TIMER_MS = 2 ** 31 - 1;

interface Flags extends GlobalFlags, AccessFlags, Answering {
  port?: number;
  checkout?: string;
  allLogs?: boolean;
}

interface Running {
  service: Service;
  monitor: Monitor;
  cascade: Cascade;
  access: Access;
  listener: Listener;
  /** Adds a step to the stop. They run last first. */
  onStop(step: () => Promise<void>): void;
}

/** Runs a service from `start` until a signal comes. */
async function runService(flags: Flags, command: string, start: (running: Running) => Promise<object>): Promise<void> {
  const stopped = stopSignal();
  const log = pino(
    { timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    pino.destination({ dest: 2, sync: true }),
  );
  const [access, answering, retentionDays] = [loadAccess(flags), loadAnswering(flags), loadRetention()];
  const listener: Listener = { onNotice: (message) => log.warn(message), onDownload() {} };
  const models = await cascadeOptions(loadConfig(flags), listener);
  await withStore(flags, command, async (store) => {
    if (store.role === 'guest') throw new Refusal(`Another culprit serve is using ${store.folder}.`);
    const monitor = new Monitor(log);
    const pipeline = await Pipeline.open(store, models, flags.checkout);
    const service = await Service.open({
      pipeline,
      answering,
      retentionDays,
      allLogs: flags.allLogs,
      observer: monitor,
    });
    const steps = [(): Promise<void> => service.stop()];
    try {
      const cascade = new Cascade(models);
      const ready = await start({ service, monitor, cascade, access, listener, onStop: (step) => steps.unshift(step) });
      log.info(ready, `culprit ${command} is ready`);
      if (flags.json) await printJson([ready]);
      await stopped;
      log.info('Stopping');
    } finally {
      for (const step of steps) await step().catch(({ message }: Error) => log.error(message));
    }
  });
  // A task that outlasted the stop is back in the queue, and must not keep the process alive.
  process.exit();
}

function addressOf(source: string): Address {
  const address = parseAddress(source);
  if (address) return address;
  throw new UsageError(`"${source}" is not a repository. Write it as github:owner/repo or gitlab:group/project.`);
}

function requireServers(what: string): void {
  const { postgres, clickhouse } = loadServers();
  if (!postgres || !clickhouse)
    throw new Refusal(
      `${what} needs both CULPRIT_POSTGRES_URL and CULPRIT_CLICKHOUSE_URL. Without them, "culprit serve" does the work itself.`,
    );
}

export function serve(repos: string[], flags: Flags & { port: number; work: boolean; fix?: boolean }): Promise<void> {
  const addresses = repos.map(addressOf);
  const sweepSeconds = loadSweepSeconds();
  if (!flags.work) requireServers('--no-work');
  return runService(flags, 'serve', async (running) => {
    const { service, access, cascade, listener, onStop } = running;
    const { store } = service.pipeline;
    const [{ checkout }, settings] = [flags, await loadSettings()];
    // Whoever has the token can upload a log, and a fix runs the commands that a log shows.
    const isAllowed = flags.fix === true || !access.token;
    const fixes = new FixRuns(store, { config: loadConfig(flags), listener, checkout, isAllowed });
    const uses = { fixes, costs: new CostReports(store, cascade, settings), desk: new ReviewDesk(store, cascade) };
    if (store.role === 'holder') onStop(await openDoor(store));
    const { url, close } = await listen(
      serverRoutes({ ...running, ...uses, checkout, models: settings.models }),
      access.host,
      flags.port,
    );
    onStop(() => fixes.stop());
    onStop(close);
    if (flags.work) await service.work();
    await service.sweepEvery(Math.min(MAX_TIMER_MS, sweepSeconds * 1000), addresses);
    return { url };
  });
}

export function worker(flags: Flags): Promise<void> {
  requireServers('A worker');
  return runService(flags, 'worker', async (running) => {
    const { service, access, onStop } = running;
    const listening =
      flags.port === undefined ? undefined : await listen(workerRoutes(running), access.host, flags.port);
    if (listening) onStop(listening.close);
    await service.work();
    return { url: listening?.url ?? null };
  });
}
