import { createReadStream, existsSync, readdirSync } from 'node:fs';
import { extname, join, relative, resolve } from 'node:path';
import { gitIn } from '../../git.ts';
import { safeText } from '../../logs/read/redact.ts';
import { isWithin, Places } from '../check/places.ts';
import { beginsWith } from '../check/policy.ts';
import { Survey } from '../check/survey.ts';
import { realPath, type Workspace } from '../check/workspace.ts';
import { type Judgement, judgeRun } from '../done/judge.ts';
import { isTestCall, testCommandOf } from '../done/test-command.ts';
import { baseOf, weakeningSince } from '../done/weakening.ts';
import { isCode, isTestFile } from '../paths.ts';
import { readTranscript } from '../transcripts/read.ts';
import type { ToolCall } from '../transcripts/transcript.ts';
import { text } from '../values.ts';
import type { HookEvent, Reply } from './protocol.ts';

/** The calls since the user's latest prompt, with those of Claude Code's sub-agents. */
async function callsOfTurn(path: string): Promise<ToolCall[]> {
  const { transcript } = await readTranscript(createReadStream(path));
  const calls = transcript?.calls.slice(transcript.callsBeforePrompt) ?? [];
  const folder = join(path.replace(/\.jsonl$/, ''), 'subagents');
  const start = calls[0]?.time;
  if (!start || !existsSync(folder)) return calls;
  for (const name of readdirSync(folder).filter((each) => each.endsWith('.jsonl'))) {
    const { transcript: inner } = await readTranscript(createReadStream(join(folder, name)));
    calls.push(...(inner?.calls.filter(({ time }) => time >= start) ?? []));
  }
  return calls.sort((a, b) => a.time.localeCompare(b.time));
}

interface Work {
  /** Source files, from the project's root. */
  edited: Set<string>;
  /** All the files and folders that were changed, source or not. */
  touched: string[];
  /** The runs of tests since the last edit. */
  runs: ToolCall[];
}

function workIn(calls: ToolCall[], workspace: Workspace, testCommand: string): Work {
  const work: Work = { edited: new Set(), touched: [], runs: [] };
  const output = new Places({ ...workspace, created: [], filled: [] });
  const isGoneScratch = (path: string): boolean => workspace.created.includes(path) && !existsSync(path);
  const isSource = (path: string): boolean =>
    isWithin(path, workspace.root) &&
    (isCode(path) || (isTestFile(`${relative(workspace.root, path)}/`) && !existsSync(path) && !extname(path))) &&
    !isGoneScratch(path) &&
    !output.isDisposable(path);
  for (const call of calls) {
    const cwd = realPath(resolve(workspace.cwd, call.cwd));
    const survey = new Survey(call.command ?? '', { ...workspace, cwd });
    const edits = call.result?.exitCode ? [] : call.edits.map((path) => realPath(resolve(cwd, path)));
    const sources = [...edits, ...survey.changed].filter(isSource);
    work.touched.push(...edits, ...survey.changed);
    for (const path of sources) work.edited.add(relative(workspace.root, path));
    if (sources.length > 0) work.runs = [];
    const last = survey.calls.findLastIndex((argv) => isTestCall(argv) || beginsWith(argv, testCommand));
    const isStale = last >= 0 && survey.changed.slice(survey.changedBefore[last]).some(isSource);
    if ((last >= 0 || call.command?.startsWith(testCommand)) && !isStale) work.runs.push(call);
  }
  return work;
}

/** The commit at which the turn began, so that committing hides nothing. */
async function baseAt(root: string, time: string | undefined): Promise<string | undefined> {
  const before = time && (await gitIn(root).maybe('rev-list', '-1', '--first-parent', `--before=${time}`, 'HEAD'));
  return before || baseOf(root, undefined);
}

const judged = ({ command = '', result }: ToolCall): Judgement =>
  judgeRun({ command, output: result?.text ?? '', exitCode: result?.exitCode });

async function objectionTo(
  { touched, runs }: Work,
  root: string,
  start: string | undefined,
): Promise<string | undefined> {
  const run = runs.at(-1);
  if (!run) return 'No tests have run since the last edit.';
  // The transcript can lag behind, and a run in the background may have been read by other means.
  if (!run.result || run.input.run_in_background) return undefined;
  const { done, reason, why } = judged(run);
  if (!done && reason !== 'unrecognised') return why;
  // One test that passes doesn't make up for a wider run that failed.
  const latestOfEach = new Map(runs.map((each) => [each.command, judged(each)]));
  const failure = [...latestOfEach.values()].find(({ tests }) => tests?.failed);
  if (failure) return `An earlier run since the last edit was not repeated: ${failure.why}`;
  const base = await baseAt(root, start);
  return base && weakeningSince(root, base, (path) => touched.some((each) => isWithin(join(root, path), each)));
}

/** Sends the agent back once, judging by its transcript. It runs nothing, since a hook would bypass the agent's permissions. */
export async function replyToStop(
  { fields }: HookEvent,
  workspace: Workspace,
  configured: string | undefined,
): Promise<Reply | undefined> {
  const [path, testCommand] = [
    text(fields.transcript_path),
    configured ?? testCommandOf(workspace.root) ?? testCommandOf(workspace.cwd),
  ];
  if (fields.stop_hook_active || !testCommand || !existsSync(path)) return undefined;
  const calls = await callsOfTurn(path);
  const work = workIn(calls, workspace, testCommand);
  const why = work.edited.size > 0 && (await objectionTo(work, workspace.root, calls[0]?.time));
  if (!why) return undefined;
  const reason = `Culprit: this is not shown to be done. ${why} Put that right and run \`${safeText(testCommand)}\`, or tell the user why not.`;
  return {
    action: 'send back',
    about: safeText([...work.edited].join(' ')),
    why,
    output: { decision: 'block', reason },
  };
}
