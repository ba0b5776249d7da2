import { TIDY } from './001-tables.ts';

export const events: string[] = [
  `CREATE TABLE IF NOT EXISTS events (
    repo LowCardinality(String) COMMENT 'The stream',
    job_id LowCardinality(String) COMMENT 'With n, its line in log_lines' CODEC(ZSTD(3)),
    n UInt32 CODEC(Delta, ZSTD(3)),
    time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(3)),
    source LowCardinality(String) CODEC(ZSTD(3)),
    level LowCardinality(String) COMMENT 'debug, info, warn, error or fatal' CODEC(ZSTD(3)),
    kind LowCardinality(String) COMMENT 'The message, with <n> for a value and <*> for a name' CODEC(ZSTD(3)),
    answer LowCardinality(String) COMMENT 'Of the cascade, where the stream is screened' CODEC(ZSTD(3)),
    identity UInt64 CODEC(NONE)
  ) ENGINE = MergeTree ORDER BY (repo, time) SETTINGS ${TIDY}`,

  `CREATE TABLE IF NOT EXISTS event_counts (
    repo LowCardinality(String), minute DateTime('UTC'), kind LowCardinality(String), level LowCardinality(String),
    events SimpleAggregateFunction(sum, UInt64)
  ) ENGINE = AggregatingMergeTree ORDER BY (repo, minute, kind, level) SETTINGS ${TIDY}`,

  `CREATE MATERIALIZED VIEW IF NOT EXISTS event_counts_feed TO event_counts AS
   SELECT repo, toStartOfMinute(time) AS minute, kind, level, count() AS events FROM events GROUP BY ALL`,
];
