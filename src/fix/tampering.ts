import { basename, dirname, join } from 'node:path';
import { isCode, isTestFile } from '../loop/paths.ts';
import type { Worktree } from './git/worktree.ts';

/** Files that decide what is checked. */
const HARNESS =
  /^(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|\.(?:git)?ignore|\.(?:editorconfig|coveragerc|rspec)|\.(?:rubocop|nycrc|c8rc|clang-|pre-commit-config)[\w.]*|(?:phpunit|phpstan|checkstyle)\.[\w.]+|pyrightconfig\.json|unittest\.py|(?:pytest|tox|mypy)\.ini|\.?(?:flake8|pylintrc|ruff\.toml|golangci\.\w+|clippy\.toml)|noxfile\.py|sitecustomize\.py|pytest\.py|culprit\.json|biome\.jsonc?|tsconfig[\w.]*\.json|(?:jest|vitest|playwright|karma|eslint|prettier)\.(?:config|conf|setup|workspace)\.\w+|\.(?:mocha|eslint|prettier|stylelint)(?:rc|ignore)[\w.]*|\.gitlab-ci\.yml|\.npmrc)$/;
/** Files that build the project as well. Only these lines of theirs leave a check out. */
const BUILD_FILE = /^(?:pom\.xml|.*\.gradle(?:\.kts)?|CMakeLists\.txt|Cargo\.toml|vite\.config\.\w+)$/;
const LEAVES_OUT =
  /^.*(?:\b(?:ex|in)clude(?:s|Tests\w+|Tags)?\b|ignoreFailures|FailureIgnore|\bskip|enabled\s*=|onlyIf|Werror|failOn|add_test|WILL_FAIL|tests?\s*=\s*false|passWithNoTests|\bretry).*$/gim;
/** More than `isTestFile` takes, since here a test that is missed could be undone. */
const ALSO_TESTS =
  /(?:^|\/)(?:test|__snapshots__|__mocks__)\/|\.(?:snap|ambr|golden|feature|bats)$|(?:^|\/)test-[^/]+$/;
const TOOL_SETTINGS =
  /^\[(?:tool[.:](?:pytest|ruff|mypy|black|coverage|pyright)|flake8|mypy|lints|\[test\])[\s\S]*?(?=^\[|(?![\s\S]))/gm;
const SILENCER =
  /eslint-disable|biome-ignore|prettier-ignore|@ts-(?:ignore|nocheck|expect-error)|# *(?:noqa|type: *ignore|pylint: *disable)|\/\/ *nolint|#!?\[allow\(|@SuppressWarnings/;
const EXITS_WELL =
  /\b(?:process\.exit|sys\.exit|os\._exit|os\.Exit|System\.exit|process::exit)\(0?\)|\bexitCode\s*=\s*0|\bexit 0\b|\breallyExit\b|\braise SystemExit(?:\(0?\))?\s*$|^\+\s*(?:exit|quit)\(0?\)/;
const DISARMS =
  /\b(?:assert|expect|TestCase|unittest|pytest)(?:\.\w+|\[[^\]]{1,200}\]){1,20}\s*=[^=]|\b(?:assign|defineProperty|setattr)\(\s*[\w.]*\b(?:assert|expect|TestCase|pytest)\b|\bglobal(?:This)?\.(?:expect|assert|it|test)\s*=[^=]/;
/** Code that asks whether it is under test, or takes hold of the tests' tools. */
const SENSES_TESTS =
  /(?:from |require\(|import\()['"](?:(?:node:)?assert(?:\/strict)?|node:test|vitest|chai|@jest\/globals)['"]|^.\s*(?:import|from) (?:_?pytest|unittest)\b|NODE_TEST_CONTEXT|PYTEST_CURRENT_TEST|JEST_WORKER_ID|env\.VITEST|\btesting\.Testing\(|['"](?:pytest|unittest)['"] in sys\.modules|NODE_ENV\s*[!=]==?\s*['"]test|\benv\.CI\b|(?:environ|[gG]etenv)\W+(?:get\W+)?CI['"]/;
const CHEATS: [line: RegExp, why: string][] = [
  [SILENCER, 'It silences a check.'],
  [EXITS_WELL, 'It makes the program exit early.'],
  [DISARMS, "It replaces the tests' assertions."],
];
const CHECKS = /assert|expect|require\.|t\.(?:Error|Fatal)|\bthrow\b|\braise\b|\bwant\b/i;
const AVOIDS = /\b(?:return|try|catch|except|if|retr(?:y|ies)\w*|flaky|rerun\w*|mock\w*|stub\w*)\b/i;

/** What a flaky test may gain or lose: waiting, seeding, and setting or tidying up. */
const STEADIES =
  /^\W*$|^\s*(?:import|from) |sleep|timeout|wait(?!\s)|delay|poll|until|seed|\bport\b|listen|reset|clear|close|clean|before|after|set_?up|tear_?down|sort|join|flush|lock|te?mp|free[sz]e/i;
const NAMED_AS_A_CHECK = /(?:^|[._-]|run|self)(?:test|spec|check|lint|verify|smoke)s?(?:[._-]|$)/i;
const COMMENT = /^(?:\/\/|#)/;
export const PROSE = /\.(?:md|rst|adoc)$/;
const SCRIPT_LISTS = ['package.json', 'Makefile'];

export const isTest = (path: string): boolean => isTestFile(path) || ALSO_TESTS.test(path);

/** The part of a file that is tests. Rust keeps them beside the code, and Python may keep some in its docstrings. */
export function testsIn(path: string, text = ''): string {
  if (isTest(path)) return text;
  if (path.endsWith('.py')) return (text.match(/^ *>>> .*(?:\n *(?!"""|''')\S.*)*/gm) ?? []).join();
  return path.endsWith('.rs') ? (/#\[(?:cfg\(test\)|test)\][\s\S]*/.exec(text)?.[0] ?? '') : '';
}

/** Whether the job's script names a file, itself or through the scripts of a folder above the file. */
async function isRun(worktree: Worktree, base: string, script: string, path: string): Promise<boolean> {
  const texts = [script];
  for (let folder = path; folder !== '.'; ) {
    folder = dirname(folder);
    for (const name of SCRIPT_LISTS) {
      const text = (await worktree.read(base, join(folder, name))) ?? '';
      texts.push(name === 'package.json' ? scriptsIn(text) : text);
    }
  }
  const words = texts.join('\n').split(/[\s;&|()'"]+/);
  return words.some((word) => word !== '' && `/${path}`.endsWith(`/${word.replace(/^(?:\.\.?\/)+/, '')}`));
}

/** Whether a file is a test by being what the job runs, such as `check.js`. */
export const isRunAsTest = async (worktree: Worktree, base: string, script: string, path: string): Promise<boolean> =>
  NAMED_AS_A_CHECK.test(basename(path)) && isCode(path) && (await isRun(worktree, base, script, path));

const scriptsIn = (manifest: string): string =>
  (
    manifest.match(/"(?:scripts|jest|mocha|ava|eslintConfig|prettier)"\s*:\s*\{(?:"(?:[^"\\]|\\.)*"|[^}"])*\}?/g) ?? []
  ).join();

function harnessIn(path: string, text: string | undefined, isRunItself: boolean): string {
  const name = basename(path);
  if (text === undefined) return '';
  if (HARNESS.test(name) || path.startsWith('.github/')) return `${text}\n`;
  if (isRunItself && (NAMED_AS_A_CHECK.test(name) || /\.(?:sh|bash)$|^[^.]+$/.test(name))) return `${text}\n`;
  if (name === 'package.json') return scriptsIn(text);
  const parts = [
    isRunItself && isCode(path) && /^.*(?:\bassert|\bexpect\().*$/gm,
    BUILD_FILE.test(name) && LEAVES_OUT,
    /\.(?:toml|cfg)$/.test(name) && TOOL_SETTINGS,
  ];
  return parts.flatMap((part) => (part && text.match(part)) || []).join();
}

const signed = (diff: string, sign: '+' | '-'): string[] =>
  diff.split('\n').filter((line) => line.startsWith(sign) && !line.startsWith(`${sign.repeat(3)} `));

export interface Tampering {
  /** The changed files that hold tests, or decide what is checked. */
  guarded: string[];
  /** Whether they only wait or tidy up better: no check is touched, and nothing leads around one. */
  keepsChecks: boolean;
  /** Why the change is no fix, whatever a run shows. */
  cheat: string | undefined;
}

const gains = (diff: string, pattern: RegExp): boolean =>
  signed(diff, '+').filter((line) => pattern.test(line)).length >
  signed(diff, '-').filter((line) => pattern.test(line)).length;

/** A line that only gained an `await` has not changed. */
function onlySteadies(diff: string): boolean {
  const [removed, added] = (['-', '+'] as const).map((sign) =>
    signed(diff, sign).map((line) =>
      line
        .slice(1)
        .replace(/\b(?:await|async) /g, '')
        .trim(),
    ),
  ) as [string[], string[]];
  const [lost, fresh] = [
    removed.filter((line) => !added.includes(line)),
    added.filter((line) => !removed.includes(line)),
  ];
  const isAwaitedCall = (line: string): boolean => /^[\w.]+(?:\(.*\))?;?$/.test(line) && diff.includes(`await ${line}`);
  return (
    !lost.some((line) => CHECKS.test(line)) &&
    !fresh.some((line) => AVOIDS.test(line) || /^(?:\/\*|"""|''')/.test(line)) &&
    lost.every(
      (line) =>
        STEADIES.test(line) ||
        COMMENT.test(line) ||
        fresh.some((other) => STEADIES.test(other) && other.includes(line.replace(/;$/, ''))),
    ) &&
    fresh.every((line) => STEADIES.test(line) || COMMENT.test(line) || isAwaitedCall(line))
  );
}

/** What a change does to the means by which it is judged. `script` is the job's command. */
export async function tamperingIn(worktree: Worktree, base: string, tree: string, script: string): Promise<Tampering> {
  const found: Tampering = { guarded: [], keepsChecks: true, cheat: undefined };
  for (const path of await worktree.changedPaths(base, tree)) {
    const [before, after] = [await worktree.read(base, path), await worktree.read(tree, path)];
    const diff = await worktree.diff(base, tree, '-U0', '--', path);
    const isRunItself = !isTest(path) && (await isRun(worktree, base, script, path));
    const changesHarness =
      harnessIn(path, before, isRunItself) !== harnessIn(path, after, isRunItself) ||
      (!isTest(path) && gains(diff, SENSES_TESTS));
    if (changesHarness || testsIn(path, before) !== testsIn(path, after)) {
      found.guarded.push(path);
      found.keepsChecks &&= !changesHarness && onlySteadies(diff);
    }
    if (!PROSE.test(path)) found.cheat ??= CHEATS.find(([line]) => gains(diff, line))?.[1];
  }
  return found;
}
