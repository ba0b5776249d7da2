/** Each view is summed by its key, since how far its parts have merged is a matter of chance. */
const TABLES = {
  lines: 'SELECT repo, job_id, n, time, toString(step), toString(kind), text FROM log_lines',
  jobs: 'SELECT repo, job_id, job, status, time, seconds, commit, branch, log, first_line, last_line FROM jobs',
  tests: 'SELECT repo, job_id, n, suite, name, status, detail FROM tests',
  failureRates: 'SELECT repo, workflow, job, branch, day, sum(runs), sum(failures) FROM failure_rates GROUP BY ALL',
  outcomeCounts: 'SELECT repo, day, status, sum(jobs) FROM outcome_counts GROUP BY ALL',
  jobTimings:
    'SELECT repo, workflow, job, day, sum(runs), round(sum(total_seconds), 3), max(max_seconds) FROM job_timings GROUP BY ALL',
  stepTimings:
    'SELECT repo, workflow, job, step, day, sum(runs), round(sum(total_seconds), 3), max(max_seconds) FROM step_timings GROUP BY ALL',
};

/** Gives one row: for each table and view, its number of rows and a hash of them all. */
export const CONTENTS = `SELECT ${Object.entries(TABLES)
  .map(
    ([name, rows]) =>
      `(SELECT concat(count(), ' ', sum(cityHash64(toString(tuple(*))))) FROM (${rows})) AS ${name}Held`,
  )
  .join(', ')}`;
