// Large blocks let the compressor see that one job repeats another.
const BLOCKS = 'min_compress_block_size = 8388608, max_compress_block_size = 8388608';
// A merge holds one such block of each part in memory.
const FEW_AT_ONCE = 'max_parts_to_merge_at_once = 10';
// A command's process is short-lived, so parts that a merge has replaced are kept only until ../parts.ts has checked it.
export const TIDY = 'old_parts_lifetime = 15';

const SUM = 'SimpleAggregateFunction(sum, UInt64)';
const TIMINGS = `runs ${SUM}, total_seconds SimpleAggregateFunction(sum, Float64),
  max_seconds SimpleAggregateFunction(max, Float64)`;

function summary(name: string, columns: string, key: string, select: string): string[] {
  return [
    `CREATE TABLE IF NOT EXISTS ${name} (${columns}) ENGINE = AggregatingMergeTree ORDER BY (${key}) SETTINGS ${TIDY}`,
    `CREATE MATERIALIZED VIEW IF NOT EXISTS ${name}_feed TO ${name} AS ${select}`,
  ];
}

/** SQL, or SQL with the error of an older server that does no harm. */
export type Statement = string | { sql: string; harmless: RegExp };

export const tables: Statement[] = [
  `CREATE TABLE IF NOT EXISTS log_lines (
    repo LowCardinality(String) CODEC(ZSTD(3)),
    job_id LowCardinality(String) CODEC(ZSTD(3)),
    n UInt32 CODEC(Delta, ZSTD(3)),
    time DateTime64(3, 'UTC') COMMENT 'When the line was printed, or else when the job started' CODEC(Delta, T64, ZSTD(3)),
    step LowCardinality(String) CODEC(ZSTD(3)),
    kind Enum8('output' = 0, 'command' = 1, 'runner' = 2, 'error' = 3, 'exit' = 4) CODEC(ZSTD(3)),
    text String CODEC(ZSTD(9)) SETTINGS (${BLOCKS}),
    INDEX by_time time TYPE minmax
  ) ENGINE = MergeTree ORDER BY (repo, job_id, n) SETTINGS ${FEW_AT_ONCE}, ${TIDY}, min_bytes_for_wide_part = 1048576`,

  // A line's length then repeats along with its text. A server too old to know this setting does so anyway.
  {
    sql: "ALTER TABLE log_lines MODIFY SETTING string_serialization_version = 'single_stream'",
    harmless: /unknown setting/i,
  },

  `CREATE TABLE IF NOT EXISTS jobs (
    repo LowCardinality(String),
    job_id String,
    workflow LowCardinality(String),
    job LowCardinality(String),
    name_in_log LowCardinality(String),
    status LowCardinality(String) COMMENT 'passed, failed or cancelled',
    time DateTime64(3, 'UTC'),
    seconds Float64,
    commit String,
    base String COMMENT 'For a pull request tested as a merge: the commit merged into',
    branch String,
    pull_request UInt32 COMMENT '0 if none',
    run String,
    log LowCardinality(String) COMMENT 'whole, cut-short, unreadable, expired or none',
    first_line UInt32,
    last_line UInt32,
    steps Array(Tuple(name String, seconds Float64)) CODEC(ZSTD(3)),
    facts Map(String, String) COMMENT 'Runner, image, cache and versions, as the log printed them' CODEC(ZSTD(3))
  ) ENGINE = MergeTree ORDER BY (repo, time, job_id) SETTINGS ${TIDY}`,

  `CREATE TABLE IF NOT EXISTS tests (
    repo LowCardinality(String),
    job_id LowCardinality(String),
    n UInt32 COMMENT 'Position in the reports of the job' CODEC(Delta, ZSTD(3)),
    time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    suite String CODEC(ZSTD(3)),
    name String CODEC(ZSTD(3)),
    status LowCardinality(String) COMMENT 'passed, failed, skipped, or flaky if it passed on retry',
    seconds Float64 CODEC(ZSTD(3)),
    detail String CODEC(ZSTD(3))
  ) ENGINE = MergeTree ORDER BY (repo, job_id, n) SETTINGS ${TIDY}`,

  'CREATE TABLE IF NOT EXISTS pairing (id String) ENGINE = MergeTree ORDER BY id',

  'CREATE VIEW IF NOT EXISTS test_outcomes AS SELECT repo, job_id, time, suite, name, status, seconds FROM tests',

  ...summary(
    'failure_rates',
    `repo String, workflow String, job String, branch String, day Date, runs ${SUM}, failures ${SUM}`,
    'repo, workflow, job, branch, day',
    `SELECT repo, workflow, job, branch, toDate(time) AS day, count() AS runs, countIf(status = 'failed') AS failures
     FROM jobs WHERE status != 'cancelled' GROUP BY ALL`,
  ),
  ...summary(
    'outcome_counts',
    `repo String, day Date, status String, jobs ${SUM}`,
    'repo, day, status',
    'SELECT repo, toDate(time) AS day, status, count() AS jobs FROM jobs GROUP BY ALL',
  ),
  ...summary(
    'job_timings',
    `repo String, workflow String, job String, day Date, ${TIMINGS}`,
    'repo, workflow, job, day',
    `SELECT repo, workflow, job, toDate(time) AS day, count() AS runs, sum(seconds) AS total_seconds,
       max(seconds) AS max_seconds
     FROM jobs WHERE seconds > 0 GROUP BY ALL`,
  ),
  ...summary(
    'step_timings',
    `repo String, workflow String, job String, step String, day Date, ${TIMINGS}`,
    'repo, workflow, job, step, day',
    `SELECT repo, workflow, job, timed.name AS step, toDate(time) AS day, count() AS runs,
       sum(timed.seconds) AS total_seconds, max(timed.seconds) AS max_seconds
     FROM jobs ARRAY JOIN steps AS timed GROUP BY ALL`,
  ),
];
