import { onTestFinished } from 'vitest';
import { extractSymptoms } from '../../../src/logs/symptoms/extract.ts';
import { parseAddress } from '../../../src/sources/providers/address.ts';
import { connect } from '../../../src/sources/providers/connect.ts';
import { readJob } from '../../../src/sources/read-job.ts';

export const HOUR = 3_600_000;
export const FAILURE = "TypeError: Cannot read properties of undefined (reading 'total')";

/** A fake with one repository, and a way to connect to it. */
export async function started(Server, options) {
  const fake = await Server.start(options);
  onTestFinished(() => fake.close());
  const repo = fake.repo('acme/web');
  const open = ({ source = repo.source, ...more } = {}) =>
    connect(parseAddress(source, {}), { env: fake.env, reserve: 0, patienceMs: 0, ...more });
  return { fake, repo, open };
}

export async function runsOf(provider, filter) {
  const runs = [];
  for await (const page of provider.runs({ since: 0, ...filter })) runs.push(...page);
  return runs;
}

export const jobsOf = async (provider, run) => provider.jobsOf(await provider.run(String(run.id)));

export const idsOf = (items) => items.map(({ id }) => String(id));

export class Sink {
  lines = [];
  tests = [];
  ended = 0;
  addLine = (line) => this.lines.push(line);
  addTest = (test) => this.tests.push(test);
  endJob = () => this.ended++;
}

export async function stored(input) {
  const sink = new Sink();
  const { jobs, problems } = await readJob(input, sink);
  const { lines, tests } = sink;
  return { ...jobs[0], problems, lines, tests, symptoms: extractSymptoms({ lines, baseline: [] }) };
}

/** Fetches and reads a run's first job. */
export const firstJob = async (provider, run) => stored(await provider.open((await jobsOf(provider, run))[0]));
