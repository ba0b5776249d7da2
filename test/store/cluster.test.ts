import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { query } from 'chdb';
import { expect, it } from 'vitest';
import { clickHouseOn } from '../../src/store/clickhouse/engine.ts';
import { migrateClickHouse } from '../../src/store/clickhouse/migrate.ts';
import { openRemoteClickHouse } from '../../src/store/clickhouse/remote.ts';
import { quoted } from '../../src/store/clickhouse/settings.ts';

it('a cluster is sent replicated tables and writes by quorum, in statements that parse', async () => {
  const sent = [];
  const server = createServer(async (request, response) => {
    const [fields, body] = [new URL(request.url, 'http://spy').searchParams, await text(request)];
    sent.push({ sql: fields.get('query') ?? body, quorum: fields.get('insert_quorum') });
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const clickhouse = clickHouseOn(
    await openRemoteClickHouse({ url: `http://127.0.0.1:${server.address().port}`, cluster: 'main' }),
  );
  await migrateClickHouse(clickhouse);
  await clickhouse.stopInserts();
  await clickhouse.close();
  server.close();
  const parsed = sent.map(({ sql }) => query(`SELECT formatQuerySingleLine(${quoted(sql)})`, 'TSVRaw'));
  expect(parsed[1]).toMatch(/^CREATE DATABASE .* ON CLUSTER main ENGINE = Replicated\(/);
  expect(parsed.at(-1)).toMatch(/^KILL QUERY ON CLUSTER main/);
  expect(new Set(parsed.join().match(/\w*MergeTree/g))).toEqual(
    new Set(['ReplicatedMergeTree', 'ReplicatedAggregatingMergeTree']),
  );
  const inserts = sent.filter(({ sql }) => sql.startsWith('INSERT'));
  expect(new Set(inserts.map(({ quorum }) => quorum))).toEqual(new Set(['auto']));
});
