import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { openEmbeddedClickHouse } from '../../src/store/clickhouse/embedded.ts';
import { folderWith } from '../support/files.ts';

const HASTY = 'old_parts_lifetime = 3, cleanup_delay_period = 1, max_cleanup_delay_period = 1';

it('keeps the rows of a merge that was cut short, while nothing else is written', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => vi.useRealTimers());
  const folder = join(folderWith({}), 'clickhouse');
  let engine = openEmbeddedClickHouse(folder);
  const value = async (sql) => (await engine.text(sql, {}, 'TabSeparatedRaw')).trim();
  await engine.run(
    `CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n SETTINGS ${HASTY}, cleanup_delay_period_random_add = 0`,
  );
  for (const _ of [1, 2]) await engine.run('INSERT INTO t SELECT number FROM numbers(1000)');
  await engine.run('OPTIMIZE TABLE t FINAL');
  truncateSync(join(await value('SELECT path FROM system.parts WHERE active'), 'data.bin'));

  vi.advanceTimersToNextTimer();
  await sleep(5000);
  await expect(engine.run('INSERT INTO t SELECT 1')).rejects.toThrow('No space left');
  await engine.close();

  engine = openEmbeddedClickHouse(folder);
  expect(await value('SELECT count(), sum(n) FROM t')).toBe('2000\t999000');
  await engine.close();
});
