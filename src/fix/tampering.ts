import { basename } from 'node:path';
import { isTestFile } from '../loop/paths.ts';
import type { Worktree } from './git/worktree.ts';

/** Files that decide what is checked. */
const HARNESS =
  /^(?:(?:GNU)?[Mm]akefile|[Jj]ustfile|(?:pytest|tox|mypy)\.ini|\.?(?:flake8|pylintrc|ruff\.toml|golangci\.\w+|clippy\.toml)|noxfile\.py|sitecustomize\.py|pytest\.py|culprit\.json|biome\.jsonc?|tsconfig[\w.]*\.json|(?:jest|vitest|playwright|karma|eslint|prettier)\.(?:config|conf|setup)\.\w+|\.(?:mocha|eslint|prettier|stylelint)(?:rc|ignore)[\w.]*|\.gitlab-ci\.yml|\.npmrc|.*\.snap)$/;
const TOOL_SETTINGS =
  /^\[(?:tool[.:](?:pytest|ruff|mypy|black|coverage|pyright)|flake8|mypy|lints|\[test\])[\s\S]*?(?=^\[|(?![\s\S]))/gm;
const SILENCER =
  /eslint-disable|biome-ignore|prettier-ignore|@ts-(?:ignore|nocheck|expect-error)|# *(?:noqa|type: *ignore|pylint: *disable)|\/\/ *nolint|#!?\[allow\(|@SuppressWarnings/;
const EXITS_WELL =
  /\b(?:process\.exit|sys\.exit|os\._exit|os\.Exit|System\.exit|process::exit)\(0?\)|\bexitCode = 0|\bexit 0\b/;
const CHECKS = /assert|expect|require\.|t\.(?:Error|Fatal)|\bthrow\b|\braise\b|\bwant\b/i;
const AVOIDS = /\b(?:return|try|catch|except|if|retr(?:y|ies)\w*|flaky|rerun\w*|mock\w*|stub\w*)\b/i;

/** The part of a file that is tests. Rust keeps them beside the code. */
export function testsIn(path: string, text = ''): string {
  if (isTestFile(path)) return text;
  return path.endsWith('.rs') ? (/#\[(?:cfg\(test\)|test)\][\s\S]*/.exec(text)?.[0] ?? '') : '';
}

function harnessIn(path: string, text: string | undefined, commands: string): string {
  const name = basename(path);
  if (text === undefined) return '';
  const isRunItself =
    commands.split(/[\s;&|()'"]+/).some((word) => word.replace(/^\.\//, '') === path) &&
    /\.(?:sh|bash)$|test|check|lint|verify|^[^.]+$/i.test(name);
  if (HARNESS.test(name) || path.startsWith('.github/') || isRunItself) return `${text}\n`;
  if (name === 'package.json')
    return (
      text.match(/"(?:scripts|jest|mocha|ava|eslintConfig|prettier)"\s*:\s*\{(?:"(?:[^"\\]|\\.)*"|[^}"])*\}?/g) ?? []
    ).join();
  return /\.(?:toml|cfg)$/.test(name) ? (text.match(TOOL_SETTINGS) ?? []).join() : '';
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

/** What a change does to the means by which it is judged. `commands` is the job's command, and the scripts that it names. */
export async function tamperingIn(
  worktree: Worktree,
  base: string,
  tree: string,
  commands: string,
): Promise<Tampering> {
  const guarded: string[] = [];
  let isOnlyTests = true;
  for (const path of await worktree.changedPaths(base, tree)) {
    const [before, after] = [await worktree.read(base, path), await worktree.read(tree, path)];
    const changesHarness = harnessIn(path, before, commands) !== harnessIn(path, after, commands);
    if (changesHarness || testsIn(path, before) !== testsIn(path, after)) guarded.push(path);
    isOnlyTests &&= !changesHarness;
  }
  const whole = await worktree.diff(base, tree, '-U0');
  const gains = (pattern: RegExp): boolean =>
    signed(whole, '+').filter((line) => pattern.test(line)).length >
    signed(whole, '-').filter((line) => pattern.test(line)).length;
  const ofTests = guarded.length > 0 ? await worktree.diff(base, tree, '-U0', '--', ...guarded) : '';
  return {
    guarded,
    keepsChecks:
      isOnlyTests &&
      !signed(ofTests, '-').some((line) => CHECKS.test(line)) &&
      !signed(ofTests, '+').some((line) => AVOIDS.test(line) || /^\+\s*(?:\/\*|"""|''')/.test(line)),
    cheat: gains(SILENCER)
      ? 'It silences a check.'
      : gains(EXITS_WELL)
        ? 'It makes the program exit early.'
        : undefined,
  };
}
