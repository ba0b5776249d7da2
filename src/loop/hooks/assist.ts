import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { redactText, safeText } from '../../logs/read/redact.ts';
import { Survey } from '../check/survey.ts';
import type { Workspace } from '../check/workspace.ts';
import { judgeRun } from '../done/judge.ts';
import { isTestCall } from '../done/test-command.ts';
import { MAX_TASK_CHARS } from '../files/search.ts';
import type { Loop } from '../loop.ts';
import { isCompound, namesIn } from '../terms.ts';
import { isRecord, text } from '../values.ts';
import { commandOf, eventOutput, type HookEvent, type Reply } from './protocol.ts';

/** Keeps a prompt from waiting on a huge tree. */
const MAX_FILES = 15_000;
const MIN_TASK_WORDS = 8;
/** A guess that is less sure than this would only distract. */
const [MIN_BEST_SCORE, MIN_SCORE] = [0.3, 0.03];
const [HEAD_LINES, TAIL_LINES, WARNING_LINES] = [5, 30, 20];
export const HOOK_LIMITS = { timeoutMs: 8000 };

/** Which files? Only for a prompt that reads like a task, and not for "yes, go on". */
export async function replyToPrompt({ fields }: HookEvent, loop: Loop): Promise<Reply | undefined> {
  const prompt = text(fields.prompt).slice(0, MAX_TASK_CHARS);
  const names = namesIn(prompt);
  if (prompt.startsWith('/') || (names.length < MIN_TASK_WORDS && !names.some(isCompound))) return undefined;
  const files = await loop
    .files(prompt, { maxFiles: MAX_FILES, ...HOOK_LIMITS })
    .catch((error) => (error instanceof RangeError ? [] : Promise.reject(error)));
  if ((files[0]?.score ?? 0) < MIN_BEST_SCORE) return undefined;
  const places = files
    .filter(({ score }) => score >= MIN_SCORE)
    .map(({ path, line }) => safeText(JSON.stringify(`${path}:${line}`)))
    .join(', ');
  const additionalContext = `Culprit searched the project for this prompt. If it is about the code, the likeliest places are: ${places}.`;
  return {
    action: 'suggest',
    about: prompt,
    why: places,
    output: eventOutput('UserPromptSubmit', { additionalContext }),
  };
}

/** Which model? Only for a general sub-agent that names none, since its cache is new whichever it gets. */
export async function replyToSubAgent({ input }: HookEvent, loop: Loop): Promise<Reply | undefined> {
  const task = `${text(input.description)}\n${text(input.prompt)}`;
  if (input.model || (input.subagent_type ?? 'general-purpose') !== 'general-purpose') return undefined;
  const { tier, why } = await loop.route({ task }, HOOK_LIMITS);
  return tier === 'cheap'
    ? {
        action: 'use haiku',
        about: task,
        why,
        output: eventOutput('PreToolUse', { updatedInput: { ...input, model: 'haiku' } }),
      }
    : undefined;
}

/** Keep or drop? Hooks can't touch earlier messages, so this is only for the middle of a long run of tests that passed. */
export function replyToOutput(event: HookEvent, workspace: Workspace, folder: string): Reply | undefined {
  const [command, response] = [commandOf(event), event.fields.tool_response];
  if (!isRecord(response) || response.interrupted) return undefined;
  const { calls } = new Survey(command, workspace);
  const onlyTests =
    calls.some(isTestCall) &&
    calls.every((argv) => isTestCall(argv) || /^(?:cd|npx|uv|env|timeout)$/.test(argv[0] ?? ''));
  const [output, lines] = [`${text(response.stdout)}\n${text(response.stderr)}`, text(response.stdout).split('\n')];
  const middle = lines.slice(HEAD_LINES, -TAIL_LINES);
  if (!onlyTests || middle.length < 2 * TAIL_LINES || !judgeRun({ command, output, exitCode: 0 }).done)
    return undefined;
  const path = join(folder, `${randomUUID()}.log`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(path, redactText(output), { mode: 0o600 });
  const warnings = middle.filter((line) => /\b(?:warn|deprecat)/i.test(line)).slice(0, WARNING_LINES);
  const why = `Dropped ${middle.length - warnings.length} lines of a run that passed. All of it is in ${path}`;
  const stdout = [...lines.slice(0, HEAD_LINES), ...warnings, `[Culprit: ${why}]`, ...lines.slice(-TAIL_LINES)].join(
    '\n',
  );
  return {
    action: 'shorten',
    about: command,
    why,
    output: eventOutput('PostToolUse', { updatedToolOutput: { ...response, stdout } }),
  };
}
