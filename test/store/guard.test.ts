import { existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { loadServers } from '../../src/app/config.ts';
import { quoted } from '../../src/store/clickhouse/settings.ts';
import { openStore } from '../../src/store/store.ts';
import { folderWith } from '../support/files.ts';
import { emptyServers } from '../support/servers.ts';

const LIMITS = { seconds: 5, rows: 1000, bytes: 2 ** 28 };
const folder = folderWith({ 'own.txt': 'file-words' });
const FILE = `'${join(folder, 'own.txt')}'`;
let store;

async function run(sql, limits) {
  const rows = [];
  for await (const row of store.clickhouse.readOnly(sql.replaceAll('culprit.', `${store.clickhouse.database}.`), {
    ...LIMITS,
    ...limits,
  }))
    rows.push(JSON.parse(row));
  return rows;
}

describe.each(['embedded', 'server'])('the SQL guard, %s', (engine) => {
  beforeAll(async () => {
    const servers = engine === 'server' ? loadServers(await emptyServers()) : {};
    store = await openStore(join(folder, 'data'), { holder: 'test', timeoutMs: 0, servers });
    const repos = ["it's\\ours", 'theirs'];
    await store.clickhouse.insert(
      'jobs',
      repos.map((repo) => ({ repo, job_id: '1', job: 'test', status: 'failed', facts: { image: 'a' } })),
    );
    await store.clickhouse.insert(
      'tests',
      repos.map((repo) => ({ repo, name: repo })),
    );
  });
  afterAll(() => store.close());

  it.each([
    'WITH failed AS (SELECT * FROM jobs) SELECT COUNT(*) FROM failed f LEFT JOIN culprit.tests t USING (repo)',
    'SELECT job, row_number() OVER w, lagInFrame(seconds) OVER (ORDER BY time) FROM jobs WINDOW w AS (PARTITION BY job ORDER BY time)',
    "SELECT facts['image'] AS `the image`, countIf(status = 'failed') / count(), quantile(0.5)(seconds) FROM jobs GROUP BY `the image`",
    'SELECT j.* FROM jobs j WHERE job_id IN (SELECT job_id FROM jobs) AND EXISTS (SELECT 1) AND time < now() + INTERVAL 1 DAY',
    "SELECT arrayMap(x -> x + 1, [1]), CASE WHEN 1 THEN 'file(system.one)' END, '1'::Int8, CAST(1 AS Nullable(String)), (1, 2).1",
    "SELECT * EXCEPT (facts) FROM jobs WHERE job ILIKE 'T%' AND seconds BETWEEN 0 AND 9 LIMIT 1 BY job;",
    '(SELECT 1) UNION ALL (SELECT 2 EXCEPT SELECT 3) FORMAT CSV',
    "SELECT extract(job, 'e.'), dateDiff('day', time, now()), toStartOfWeek(time), coalesce(NULL, 1), trim(job), -seconds, NOT (seconds > 1), if(1, 2, 3) FROM jobs",
    'SELECT job, count() FROM jobs GROUP BY ROLLUP(job)',
    'SELECT CASE status WHEN \'failed\' THEN 1 ELSE 0 END AS "p95 (s)", arrayMap(version -> version, [1]) AS `a/b` FROM jobs',
    'WITH x(a) AS (SELECT 1) SELECT * REPLACE (a + 1 AS a) FROM x',
    'SHOW TABLES',
    'DESCRIBE jobs',
  ])('lets through %s', async (sql) => expect((await run(sql)).length).toBeGreaterThan(0));

  it('names an empty query as such', () => expect(run(' ')).rejects.toThrow('The query is empty.'));

  it.each([
    'DROP TABLE jobs',
    'INSERT INTO jobs SELECT * FROM jobs',
    'SET readonly = 0',
    'SELECT 1; TRUNCATE TABLE jobs',
    `SELECT 1 INTO OUTFILE '${join(folder, 'out.txt')}'`,
    `SELECT * FROM ${FILE}`,
    `SELECT * FROM \`${join(folder, 'own.txt')}\``,
    `SELECT arrayMap(file, [${FILE}])`,
    `SELECT arrayMap((file), [${FILE}])`,
    `SELECT * APPLY file FROM (SELECT ${FILE})`,
    `SELECT count() OVER w FROM jobs WINDOW w AS (ORDER BY file(${FILE}))`,
    "SELECT * FROM merge('system', 'one')",
    "SELECT 1 IN format(CSV, '1')",
    'SELECT * FROM `system`.`one`',
    'SELECT 0 IN system.one',
    'SELECT * FROM INFORMATION_SCHEMA.tables',
    'SELECT * FROM (SELECT 1 SETTINGS max_execution_time = 0)',
    "SELECT getSetting('readonly'), hostName()",
    "SHOW SETTINGS LIKE '%'",
    'DESCRIBE system.one',
    'EXPLAIN SELECT 1',
    'SELECT * FROM (EXPLAIN SELECT 1)',
  ])('refuses %s', async (sql) => {
    await expect(run(sql)).rejects.toMatchObject({
      name: 'StoreError',
      message: expect.not.stringContaining('file-words'),
    });
    expect(existsSync(join(folder, 'out.txt'))).toBe(false);
  });

  it('finds what is forbidden however deep it lies', async () => {
    const forbidden = fc.constantFrom(
      `file(${FILE})`,
      `(SELECT * FROM file(${FILE}, RawBLOB))`,
      '(SELECT * FROM system.one)',
      '(SELECT * FROM numbers(1))',
    );
    const wrapper = fc.constantFrom(
      'toString(#)',
      '(SELECT #)',
      '(WITH # AS x SELECT x)',
      "concat('\\'', /* ' */ #)",
      '[#][1]',
      '(SELECT 1 ORDER BY #)',
      'arrayMap(y -> #, [1])',
    );
    await fc.assert(
      fc.asyncProperty(forbidden, fc.array(wrapper, { maxLength: 4 }), async (inner, wrappers) => {
        await expect(
          run(`SELECT ${wrappers.reduce((sql, outer) => outer.replace('#', () => sql), inner)}`),
        ).rejects.toThrow(/not allowed|own tables/);
      }),
      { numRuns: 60 },
    );
  });

  it.each([
    [
      'SELECT sum(cityHash64(a, b)) FROM (SELECT arrayJoin(range(100000)) AS a) x, (SELECT arrayJoin(range(100000)) AS b) y',
      { seconds: 1 },
      'seconds',
    ],
    ['SELECT arrayJoin(range(1001))', {}, 'rows'],
    ['SELECT length(groupArray(repeat(toString(arrayJoin(range(1000000))), 100)))', { bytes: 2 ** 24 }, 'memory'],
  ])('stops %s', (sql, limits, what) => expect(run(sql, limits)).rejects.toThrow(what));

  it.each(['jobs', 'tests', 'test_outcomes', 'failure_rates', 'failure_rates_feed'])(
    'shows a model one repository in %s',
    async (table) => {
      expect(await run(`SELECT DISTINCT repo FROM ${table}`, { repo: "it's\\ours" })).toEqual([{ repo: "it's\\ours" }]);
    },
  );

  it('hides a table wherever it is named, and not a column that shares its name', async () => {
    const hiding = { hiddenTables: ['tests'] };
    for (const from of [
      'FROM tests',
      'FROM jobs, culprit.`tests`',
      'WHERE 1 IN tests',
      'WHERE in(1, tests)',
      'FROM jobs WINDOW w AS (ORDER BY (SELECT 1 FROM jobs, tests))',
    ]) {
      await expect(run(`SELECT 1 ${from}`, hiding)).rejects.toThrow('not open to you');
    }
    expect(await run('SELECT count() AS tests FROM jobs ORDER BY tests', hiding)).toEqual([{ tests: 2 }]);
  });

  it.runIf(engine === 'embedded')('hides a table however it is spelt and nested', async () => {
    const name = fc.constantFrom('tests', '`tests`', '"tests"', 'culprit.tests', '/* a */ tests', '`te\\x73ts`');
    const use = fc.constantFrom(
      '(SELECT count() FROM #)',
      '(SELECT count() FROM jobs, #)',
      '(SELECT count() FROM jobs a JOIN # b USING (repo))',
      '1 IN #',
      '1 GLOBAL NOT IN (#)',
      'notIn(1, #)',
      'nullIn((1, 2), (#))',
    );
    const wrapper = fc.constantFrom(
      '(SELECT #)',
      'if(1, #, 0)',
      '(WITH # AS x SELECT x)',
      '(SELECT count() OVER w WINDOW w AS (ORDER BY #))',
    );
    await fc.assert(
      fc.asyncProperty(name, use, fc.array(wrapper, { maxLength: 3 }), async (table, used, wrappers) => {
        const sql = [used, ...wrappers].reduce((inner, outer) => outer.replace('#', () => inner), table);
        await expect(run(`SELECT ${sql}`, { hiddenTables: ['tests'] })).rejects.toThrow('not open to you');
      }),
      { numRuns: 60 },
    );
  });

  it.runIf(engine === 'embedded')('takes any text in a string for text', async () => {
    const unit = fc.constantFrom(
      "'",
      '\\',
      '`',
      '"',
      '\n',
      '--',
      '/*',
      '; DROP TABLE jobs',
      ' file(',
      ' FROM system.',
      ' SETTINGS a = 1',
      '{a:String}',
      'é',
    );
    await fc.assert(
      fc.asyncProperty(fc.string({ unit, maxLength: 8 }), async (text) => {
        expect(await run(`SELECT ${quoted(text)} AS text`)).toEqual([{ text }]);
      }),
      { numRuns: 30 },
    );
  });

  it('refuses a query past its length', () =>
    expect(run(`SELECT '${'a'.repeat(20_000)}'`)).rejects.toThrow('limit of 20000 characters'));

  it('words a mistake so that it can be fixed', async () => {
    await expect(run('SELECT statsu FROM jobs', { repo: 'theirs' })).rejects.toThrow(/statsu.*status/s);
  });
});
