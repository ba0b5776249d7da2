import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { clip } from '../logs/line.ts';
import { testCommandOf } from '../loop/done/test-command.ts';
import { quoted } from '../loop/shell/words.ts';
import { type Case, Stop } from './case.ts';
import type { JobStep } from './job-steps.ts';
import { foldersOf } from './step-folders.ts';

const INSTALLS =
  /\b(?:(?:npm|pnpm|yarn|bun) (?:ci|i|install)|pip3? install|(?:poetry|pipenv|pdm|bundle|composer) install|uv (?:sync|venv)|-m venv|go mod download|cargo fetch|mix deps\.get|dotnet restore|make (?:deps|install-deps|setup|bootstrap))\b|^yarn(?: --[\w-]+)*$/m;
const BUILDS =
  /^(?:(?:npm|pnpm|yarn|bun)(?: run)? (?:build|compile|generate|codegen)\b|(?:npx )?tsc\b|cmake |\.\/configure|make(?: (?:all|build|-j\S*))*$|go generate)/m;
const OUTSIDE_THE_PROJECT = /\b(?:sudo|apt(?:-get)?|apk|yum|dnf|brew|docker|install (?:-g|--global))(?:\s|$)/;
const SETS_THE_SCENE = /^(?:cd|export|source|\.) [^;&|`$]*(?:\$\w[^;&|`$]*)*$/;
/** These fetch what they need as they build. */
const FETCHES_AS_IT_GOES = /(?:^|[\s/])(?:mvnw?|gradlew?|sbt|cargo|go|dotnet|tox|nox|uv)\s/;
const IMPLIED_SETUP: [file: string, command: string][] = [
  ['package-lock.json', 'npm ci'],
  ['pnpm-lock.yaml', 'pnpm install --frozen-lockfile'],
  ['yarn.lock', 'yarn install --frozen-lockfile'],
  ['uv.lock', 'uv sync'],
  ['poetry.lock', 'poetry install'],
  ['requirements.txt', 'python3 -m pip install -r requirements.txt'],
  ['Gemfile.lock', 'bundle install'],
];

/** The commands that a person or the project's `culprit.json` names. */
export interface Named {
  setup?: string | undefined;
  test?: string | undefined;
}

export interface Command {
  script: string;
  /** False for what the user typed, which needs no check. */
  isUntrusted: boolean;
  needsRegistries: boolean;
}

/** How to run the failing job here. */
export interface Recipe {
  setup: Command[];
  test: Command;
  env: Record<string, string>;
}

const commandOf = (script: string, isUntrusted: boolean): Command => ({
  script,
  isUntrusted,
  needsRegistries: INSTALLS.test(script) || FETCHES_AS_IT_GOES.test(script),
});

/** What the user named wins. Then comes the job's own step for the test, and the project's file for the set-up. */
export function recipeFor({ steps, job }: Case, root: string, user: Named, project: Named): Recipe {
  const failing = steps.at(-1);
  const earlier = steps.slice(0, -1).filter(({ canRun, script }) => canRun && !OUTSIDE_THE_PROJECT.test(script));
  const folders = foldersOf(steps, job.nameInLog || job.name, root);
  const sceneOf = (step: JobStep): string[] => {
    const folder = folders.get(step);
    if (folder) return [`cd ${quoted(folder)}`];
    return steps
      .filter(({ canRun, sharesShell, n }) => canRun && sharesShell && n < step.n)
      .flatMap(({ script }) =>
        script
          .split(' && ')
          .filter((part, _, all) => SETS_THE_SCENE.test(part) && !all.some((each) => /^\(|^(?:if|for) /.test(each))),
      );
  };
  const placed = (step: JobStep): string =>
    [...(step.hasPipefail && step.script.includes('|') ? ['set -o pipefail'] : []), ...sceneOf(step), step.script].join(
      '\n',
    );
  const installs = earlier.filter(({ script }) => INSTALLS.test(script));
  const builds = earlier.filter(
    (step) => !installs.includes(step) && BUILDS.test(step.script.replace(/^cd [^&]+&& /, '')),
  );
  const ofJob = failing?.canRun
    ? [
        ...builds.map(placed).map((script) => (/\n|&&/.test(script) ? `(\n${script}\n)` : script)),
        placed(failing),
      ].join('\n')
    : undefined;
  const script = user.test ?? ofJob ?? project.test ?? testCommandOf(root);
  if (!script) {
    const why = failing
      ? `Its step "${clip(failing.script.split('\n', 1)[0] ?? '', 60)}" can't be run here`
      : 'Its log shows no command';
    throw new Stop(`${why}. Name the one that fails with --test.`);
  }
  const named = user.setup ?? project.setup;
  const folder = failing && folders.get(failing);
  const impliedAt = (at: string): string[] =>
    IMPLIED_SETUP.flatMap(([file, command]) => (existsSync(join(root, at, file)) ? [command] : []));
  const implied = INSTALLS.test(script)
    ? []
    : [...impliedAt(''), ...(folder ? impliedAt(folder).map((command) => `cd ${quoted(folder)}\n${command}`) : [])];
  const setup = named !== undefined ? [named] : installs.length > 0 ? installs.map(placed) : implied;
  return {
    setup: setup
      .filter(Boolean)
      .map((each) => ({ ...commandOf(each, user.setup === undefined), needsRegistries: true })),
    test: commandOf(script, user.test === undefined),
    env: failing?.canRun ? failing.env : {},
  };
}
