import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, normalize } from 'node:path';
import { parse } from 'yaml';
import type { JobStep } from './job-steps.ts';

type Place = { 'working-directory'?: unknown };
type Defaults = { run?: Place };

interface Workflow {
  defaults?: Defaults;
  jobs?: Record<string, { name?: unknown; defaults?: Defaults; steps?: (Place & { run?: unknown })[] }>;
}

interface Declared {
  name: string;
  steps: { script: string; at: string }[];
}

const EXPRESSION = /\$\{\{.{0,1000}?\}\}/g;

function jobsIn(root: string): Declared[] {
  const folder = join(root, '.github/workflows');
  return (existsSync(folder) ? readdirSync(folder) : []).flatMap((file) => {
    try {
      const { defaults, jobs = {} }: Workflow = parse(readFileSync(join(folder, file), 'utf8'), { logLevel: 'error' });
      return Object.entries(jobs).map(([id, job]) => ({
        name: String(job.name ?? id),
        steps: (job.steps ?? []).map((step) => ({
          script: String(step.run).trim(),
          at: String(
            [step, job.defaults?.run, defaults?.run].map((level) => level?.['working-directory']).find(Boolean) ?? '.',
          ),
        })),
      }));
    } catch {
      return [];
    }
  });
}

/** GitHub adds a matrix's values to a job's name, and the caller's name before that of a called workflow's job. */
function isNamed({ name }: Declared, shown: string): boolean {
  const own = shown.split(' / ').at(-1) as string;
  if (name.includes('${{')) return name.split(EXPRESSION).every((part) => shown.includes(part));
  return [shown, own].some((each) => each === name || each.startsWith(`${name} (`));
}

/** A folder from a matrix is the one that a word of the job's name makes real. */
function filledIn(at: string, jobName: string, root: string): string | undefined {
  const fromRoot = at.replace(/^\$\{\{\s*github\.workspace\s*\}\}/, '.');
  if (!fromRoot.includes('${{')) return fromRoot;
  const words = (/^[^(]*\((.*)\)$/.exec(jobName)?.[1] ?? jobName).match(/\w[\w./@-]*/g) ?? [];
  const real = words.map((word) => fromRoot.replace(EXPRESSION, word)).filter((path) => existsSync(join(root, path)));
  return real.length === 1 ? real[0] : undefined;
}

/** GitHub's log doesn't say in which folder a step ran, so its workflows are asked. Where they disagree, it is the root. */
export function foldersOf(steps: JobStep[], jobName: string, root: string): Map<JobStep, string> {
  const all = jobsIn(root);
  const named = all.filter((job) => isNamed(job, jobName));
  const folders = new Map<JobStep, string>();
  for (const step of steps.filter(({ sharesShell }) => !sharesShell)) {
    // A job may run one script in several folders, in order.
    const turn = steps.filter(({ script, n }) => script === step.script && n < step.n).length;
    const placesIn = (jobs: Declared[]): string[] =>
      jobs.flatMap((job) => job.steps.filter(({ script }) => script === step.script.trim())[turn]?.at ?? []);
    const [only, another] = new Set([placesIn(named), placesIn(all)].find((places) => places.length > 0));
    const folder = only && another === undefined && filledIn(only, jobName, root);
    if (folder && !/^\.\/?$/.test(normalize(folder))) folders.set(step, folder);
  }
  return folders;
}
