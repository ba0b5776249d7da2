const NO_STREAM = 'repo NOT IN (SELECT repo FROM event_counts)';

export const EXAMPLES = [
  {
    name: 'Failure rate by job',
    query: `SELECT repo, job, sum(runs) AS jobs, round(100 * sum(failures) / jobs, 1) AS percent_failed
FROM failure_rates
WHERE ${NO_STREAM}
GROUP BY repo, job
ORDER BY percent_failed DESC, jobs DESC
LIMIT 50`,
  },
  {
    name: 'Search all logs',
    query: `SELECT repo, job_id, n, text
FROM log_lines
WHERE text ILIKE '%not found%'
LIMIT 50`,
  },
  {
    name: 'Failed, then passed',
    query: `SELECT repo, job, commit, countIf(status = 'failed') AS failed, countIf(status = 'passed') AS passed
FROM jobs
WHERE commit != ''
GROUP BY repo, job, commit
HAVING failed > 0 AND passed > 0
ORDER BY failed DESC
LIMIT 50`,
  },
  {
    name: 'Where the minutes go',
    query: `SELECT repo, step, round(sum(total_seconds) / 60) AS minutes
FROM step_timings
WHERE ${NO_STREAM}
GROUP BY repo, step
ORDER BY minutes DESC
LIMIT 50`,
  },
] as const;
