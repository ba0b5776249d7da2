import { stage } from './stage.mjs';

/** A test is never undone, and nor is the command by which a fix is judged. */
const CHECKS = /^(?:tests?|\.github)\//;

/** With no model. A branch counts only if it undoes part of the commit that is known to be guilty. */
export async function reverts(incidents) {
  const rows = [];
  for (const incident of incidents) {
    const { fix, guilty, git } = await stage(incident);
    const started = performance.now();
    const { fixed, branch, why, tried, diff } = await fix();
    const row = {
      name: incident.name,
      isRevertible: incident.faults?.length === 1 && incident.kind !== 'one branch',
      changesOnlyChecks:
        guilty &&
        git('show', '--name-only', '--format=', guilty)
          .trim()
          .split('\n')
          .every((path) => CHECKS.test(path)),
      reproduces: tried.some((entry) => entry.includes('shows the same symptom')),
      fixed,
      isRight: fixed && git('log', '-1', '--format=%b', branch).includes(guilty),
      hunks: diff?.match(/^@@/gm)?.length ?? 0,
      seconds: Math.round((performance.now() - started) / 1000),
    };
    rows.push(row);
    console.log(
      `${row.name.padEnd(38)}${String(row.seconds).padStart(4)} s  ${fixed ? branch : why.split('\n', 1)[0]}`,
    );
  }
  const due = rows.filter(({ isRevertible, reproduces }) => isRevertible && reproduces);
  const seconds = rows.flatMap((row) => (row.fixed ? row.seconds : [])).sort((a, b) => a - b);
  console.table({
    incidents: rows.length,
    reproduced: rows.filter(({ reproduces }) => reproduces).length,
    'of those, one guilty commit on the default branch': due.length,
    'of those, it changed only a test or the workflow': due.filter(({ changesOnlyChecks }) => changesOnlyChecks).length,
    'of those, a verified revert of that commit': due.filter(({ isRight }) => isRight).length,
    'of those, one hunk': due.filter(({ isRight, hunks }) => isRight && hunks === 1).length,
    'other incidents called fixed': rows.filter((row) => row.fixed && !due.includes(row)).length,
    'median seconds for a fix': seconds[seconds.length >> 1],
  });
}
