import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { jobLog } from './job-log.mjs';
import { planOf } from './plan.mjs';
import { seeded } from './random.mjs';
import { readRecording } from './recording.mjs';
import { writeRepository } from './repository.mjs';

/** Writes an incident's git history and CI jobs into `folder`. Each truth's `job` is the first to show that cause. */
export function writeIncident(incident, folder) {
  const { commits, runs, truths } = planOf(incident);
  const [checkout, jobs] = [resolve(folder, 'checkout'), resolve(folder, 'jobs')];
  const hashes = writeRepository(checkout, commits);
  const random = seeded(`${incident.name} logs`);
  const repo = `acme/${incident.project.name}`;
  mkdirSync(jobs, { recursive: true });
  const rows = runs
    .toSorted((a, b) => a.time - b.time)
    .map((run) => {
      const [hash, log] = [hashes.get(run.commit), `${run.id}.log`];
      writeFileSync(join(jobs, log), jobLog(run, { repo, hash, steps: readRecording(incident, run.state) }, random));
      return JSON.stringify({
        id: run.id,
        repo,
        workflow: 'CI',
        job: 'test',
        status: run.passes ? 'passed' : 'failed',
        time: new Date(run.time).toISOString(),
        commit: hash,
        branch: run.commit.branch,
        log,
      });
    });
  const manifest = join(jobs, 'manifest.jsonl');
  writeFileSync(manifest, `${rows.join('\n')}\n`);
  return {
    manifest,
    checkout,
    truths: truths.map((truth) => ({ ...truth, commit: hashes.get(truth.commit) ?? null })),
  };
}
