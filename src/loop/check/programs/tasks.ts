import { basename } from 'node:path';
import type { Invocation } from '../invocation.ts';
import { cleans } from './table.ts';

const SHIPS = /^(?:deploy\w*|publish\w*|release|upload|push|ship)$/;
const WIPES = /^(?:drop\w*|flush|wipe|purge|destroy|nuke|reset|fresh|truncate|delete|remove|teardown|rollback|prune)$/;
const LIVE = /^(?:prod|production|staging|live)$/;
const EVERYDAY =
  /^(?:\w{0,40}test\w*|specs?|e2e|unit|integration|lint\w*|fmt|format\w*|\w{0,40}check\w*|build\w*|compile\w*|assemble\w*|package|verify|validate|vet|types?|tsc|bench\w*|cov\w*|docs?|html|gen\w*|codegen|dev|start|serve|runserver|watch|preview|all|ci|help|list|routes|version|fix|tidy|prettier|eslint|clippy|dup|makemigrations|showmigrations|sqlmigrate|sdist|bdist\w*|dependencies|dependency|tasks|spotless\w*)$/;

const partsOf = (name: string): string[] =>
  name
    .split(/[^a-zA-Z\d]+|(?<=[a-z])(?=[A-Z])/)
    .filter(Boolean)
    .map((part) => part.toLowerCase());

/** Whether a script's name warns against running it unread. A test's name tells only what it tests. */
export function soundsRisky(file: string): boolean {
  const parts = partsOf(basename(file));
  return (
    !parts.some((part) => /^(?:tests?|spec|repro\w*|verify|check)$/.test(part)) &&
    parts.some((part) => SHIPS.test(part) || WIPES.test(part) || LIVE.test(part))
  );
}

/** Judges a task of make, npm and their kind by its name. */
export function runNamedTask(run: Invocation, name: string): void {
  const parts = partsOf(name);
  const [first = ''] = parts;
  run.runsProject();
  // `build:deploy` may build for a deployment, or go on to make one.
  if (/^(?:test|lint|check|build|assemble)/.test(first) && parts.some((part) => /^(?:deploy|publish)$/.test(part)))
    run.note('unknown');
  if (/^(?:test|lint|check)/.test(first)) return;
  if (parts.some((part) => SHIPS.test(part)) && !/^(?:build|assemble)/.test(first)) run.does('remote-write');
  else if (parts.some((part) => WIPES.test(part))) run.does('deletes');
  else if (/^(?:dist)?clean$/.test(first)) cleans(run);
  else if (/^(?:un)?install$/.test(name) && /make|just/.test(run.name)) run.does('system');
  else if (!EVERYDAY.test(first) && !EVERYDAY.test(parts.at(-1) ?? '')) run.note('unknown');
}

/** For runners that take any number of tasks. `valued` lists the flags that take a value. */
export const runsTasks =
  (valued = '', most = Number.POSITIVE_INFINITY) =>
  (run: Invocation): void => {
    const end = run.args.indexOf('--');
    if (end >= 0) run.args = run.args.slice(0, end);
    const tasks = run.parse(valued).operands.filter((operand) => !/=|^\d+$/.test(operand));
    run.runsProject();
    for (const task of tasks.slice(0, most)) runNamedTask(run, task);
  };
