import { basename } from 'node:path';
import { IRREVERSIBLE } from '../check/effects.ts';
import { Survey } from '../check/survey.ts';
import type { Workspace } from '../check/workspace.ts';
import { isTestCall } from '../done/test-command.ts';
import { isCode } from '../paths.ts';
import type { ToolCall } from '../transcripts/transcript.ts';

/** A step with several calls goes to the last of these that one of them is in. */
export const BUCKETS = ['rule', 'choice', 'generation', 'irreversible'] as const;
export type Bucket = (typeof BUCKETS)[number];

const KEEPS_BOOKS = /^(?:Todo\w+|Task(?:Create|Update|List|Get|Output)|BashOutput|update_plan|write_stdin|wait\w*)$/;
const LOOKS =
  /^(?:Read|Grep|Glob|LS|LSP|NotebookRead|ToolSearch|Skill|Web\w+|web_search|tool_search|view_image|read_file|list_dir|grep_files)$|^mcp__.{0,100}__(?:\w{1,64}_)?(?:get|list|read|search|find)/;
const SENDS = /^mcp__.{0,100}__(?:\w{1,64}_)?(?:create|send|post|delete|merge|deploy|publish)/;
const CHECKS =
  /^(?:lint|fmt|format|build|typecheck|check|vet|clippy|tsc|eslint|prettier|biome|ruff|mypy|gofmt|golangci-lint|sleep|install|status|add)$/;

/** Their arguments are files and patterns, which may be called `build` or `check`. */
const NAMES_FILES = /^(?:grep|rg|ls|find|cat|cd|head|tail|wc|tree|du|echo|which|rm|cp|mv|mkdir)$/;

/** The session ran on some other day or machine, so this one's files say nothing of it. */
const NOWHERE: Workspace = {
  cwd: '/project',
  root: '/project',
  home: '/home/user',
  created: [],
  filled: [],
  disposable: [],
  exists: () => false,
  isFolder: () => false,
  isTracked: () => false,
  realPath: (path) => path,
  read: () => undefined,
};

function bucketOfCommand(command: string): Bucket {
  const { sightings, calls, changed, contents, isTransparent } = new Survey(command, NOWHERE);
  if (sightings.some(({ kind }) => IRREVERSIBLE.some((effect) => effect === kind))) return 'irreversible';
  const isRoutine = (argv: string[]): boolean =>
    isTestCall(argv) ||
    (!NAMES_FILES.test(argv[0] ?? '') && argv.slice(0, 3).some((word) => CHECKS.test(basename(word))));
  if (
    [...contents.values()].some(({ text }) => text) ||
    changed.some(isCode) ||
    calls.some(([name, verb]) => name === 'git' && verb === 'commit')
  )
    return 'generation';
  if (calls.some(isRoutine)) return 'rule';
  const onlyLooks = isTransparent && contents.size === 0 && sightings.every(({ kind }) => kind === 'network');
  return onlyLooks ? 'choice' : 'generation';
}

function bucketOfCall({ name, command, edits }: ToolCall): Bucket {
  if (edits.length > 0) return 'generation';
  if (command !== undefined) return bucketOfCommand(command);
  return KEEPS_BOOKS.test(name)
    ? 'rule'
    : LOOKS.test(name)
      ? 'choice'
      : SENDS.test(name)
        ? 'irreversible'
        : 'generation';
}

/** What is not plainly something else is generation, so that savings are not overstated. */
export function bucketOf(calls: readonly ToolCall[]): Bucket {
  const buckets = calls.map(bucketOfCall);
  return BUCKETS.findLast((bucket) => buckets.includes(bucket)) ?? 'generation';
}
