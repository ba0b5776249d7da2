import { loadServers } from '../../app/config.ts';
import { moveToServers } from '../../app/move.ts';
import { type GlobalFlags, UsageError } from '../flags.ts';
import { printJson, printLines } from '../output.ts';
import { plural } from '../render/style.ts';
import { withStore } from '../session.ts';

export async function run(flags: GlobalFlags): Promise<void> {
  const { postgres, clickhouse } = loadServers();
  if (!postgres || !clickhouse)
    throw new UsageError('Name the servers to move to, in both CULPRIT_POSTGRES_URL and CULPRIT_CLICKHOUSE_URL.');
  const moved = await withStore(flags, 'move', (to) =>
    withStore({ ...flags, embedded: true }, 'move', (from) => moveToServers(from, to)),
  );
  const { jobs, log_lines: lines, tests } = moved;
  if (flags.json) return printJson([{ jobs, lines, tests }]);
  await printLines([
    `The servers now hold ${plural(jobs, 'job')}, ${plural(lines, 'line')} and ${plural(tests, 'test')}, with their issues.`,
    'Keep both variables set from now on. The data folder is as it was.',
  ]);
}
