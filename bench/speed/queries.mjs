import { join } from 'node:path';
import { dataSet, inTurns, rounded, sizeOf, triage, withEngine } from './support.mjs';

const COPIES = 55;
const PLAIN = `CREATE TABLE plain (repo LowCardinality(String), job_id LowCardinality(String), n UInt32, time DateTime64(3, 'UTC'),
  step LowCardinality(String), text String CODEC(ZSTD(1)), INDEX grams text TYPE ngrambf_v1(4, 65536, 2, 0) GRANULARITY 1)
  ENGINE = MergeTree ORDER BY time`;

/** What a reader asks, of a job that failed, the line that shows it, and a job that passed. */
const QUERIES = {
  'a range of a log': ({ from, job }) =>
    `SELECT n, text ${from} AND job_id = '${job}' AND n BETWEEN 200 AND 320 ORDER BY n`,
  'errors in a log': ({ from, job }) =>
    `SELECT n, text ${from} AND job_id = '${job}' AND match(text, '(?i)error|fail') ORDER BY n LIMIT 30`,
  'lines that a passing run lacks': ({ from, job, other }) =>
    `SELECT n, text ${from} AND job_id = '${job}' AND text NOT IN (SELECT text ${from} AND job_id = '${other}') ORDER BY n LIMIT 25`,
  "an error's first sight": ({ from, words }) =>
    `SELECT min(time), uniqExact(job_id) ${from} AND text LIKE '%${words}%'`,
  'its jobs by day, for two weeks': ({ from, words, time }) =>
    `SELECT toDate(time) AS day, uniqExact(job_id) ${from} AND time BETWEEN toDateTime('${time}') - INTERVAL 14 DAY AND '${time}'
     AND text LIKE '%${words}%' GROUP BY day ORDER BY day`,
  'a text that is nowhere': ({ from }) => `SELECT count() ${from} AND text LIKE '%Zqxjv9 quota wkpf7%'`,
};

/** The `actions` set again and again, a week apart, in our table and in the plain one. Both get the same SQL. */
export async function queries() {
  const { data } = await triage(join(dataSet('actions'), 'jobs.jsonl'));
  await withEngine(data, async (query) => {
    query('CREATE TABLE seed ENGINE = Memory AS SELECT * FROM log_lines');
    query(PLAIN);
    const cases =
      query(`SELECT repo, job_id AS job, other, toString(toDateTime(max(time)) + 1) AS time, any(extract(text, '(?i)error[\\\\w :]{15,40}')) AS words
      FROM seed JOIN (SELECT repo, min(job_id) AS other FROM jobs WHERE status = 'passed' GROUP BY repo) AS passed USING repo
      WHERE match(text, '(?i)error[\\\\w :]{15}') AND job_id IN (SELECT job_id FROM jobs WHERE status = 'failed')
      GROUP BY ALL ORDER BY cityHash64(job) LIMIT 11`);
    for (let copy = 0; copy < COPIES; copy++) {
      // Ids grow with time, as a CI system's do, so a job's copies don't lie side by side.
      const id = copy ? `concat('0${100 - copy}-', job_id)` : 'job_id';
      const rows = `SELECT repo, ${id}, n, time - INTERVAL ${copy} WEEK, step, text FROM seed`;
      for (const table of copy ? ['plain', 'log_lines'] : ['plain'])
        query(`INSERT INTO ${table} (repo, job_id, n, time, step, text) ${rows}`);
    }
    while (query('SELECT 1 FROM system.merges').length > 0) await new Promise((done) => setTimeout(done, 2000));
    query('SET use_query_condition_cache = 0');
    const tables = ['log_lines', 'plain'];
    console.table(Object.fromEntries(tables.map((table) => [table, query(sizeOf(table))[0]])));
    const rows = {};
    for (const [name, sqlOf] of Object.entries(QUERIES)) {
      const answers = [[], []];
      const ask = (table, at) => (round) =>
        answers[at].push(query(sqlOf({ ...cases[round], from: `FROM ${table} WHERE repo = '${cases[round].repo}'` })));
      const [ours, plain] = await inTurns(tables.map(ask), cases.length);
      if (JSON.stringify(answers[0]) !== JSON.stringify(answers[1])) throw new Error(`The tables differ on ${name}`);
      rows[name] = { ms: rounded(ours), plainMs: rounded(plain), ratio: rounded(ours / plain) };
    }
    console.table(rows);
  });
}
