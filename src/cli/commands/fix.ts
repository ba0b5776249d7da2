import { createInterface } from 'node:readline/promises';
import { loadConfig } from '../../app/config.ts';
import { type FixReport, type FixRequest, fixIssue } from '../../app/fix/fix.ts';
import { leaseOf } from '../../app/lease.ts';
import { listener } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, reportProblem, tell } from '../output.ts';
import { renderFix } from '../render/fix.ts';
import { dim } from '../render/style.ts';
import { openDataFolder } from '../session.ts';
import { stopSignal } from '../signals.ts';

async function confirm(question: string, stopping: AbortController): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const ended = new Promise<string>((resolve) => terminal.on('close', () => resolve('')));
  terminal.on('SIGINT', () => stopping.abort());
  tell(question);
  const reply = await Promise.race([terminal.question('[y/N] ', { signal: stopping.signal }).catch(() => ''), ended]);
  terminal.close();
  return /^y(?:es)?$/i.test(reply.trim());
}

function rowOf({ fixed, why, usd, change, issue, tried, pullRequest = undefined }: FixReport): object {
  const { branch = null, commit = null, kind = null, diff = null } = change ?? {};
  return { fixed, branch, why, usd, issue, kind, commit, diff, tried, pullRequest: pullRequest ?? null };
}

export async function run(
  id: number,
  flags: GlobalFlags & Pick<FixRequest, 'checkout' | 'test' | 'setup' | 'pr'>,
): Promise<void> {
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort());
  const lease = leaseOf(() => openDataFolder(flags, 'fix'));
  const report = await fixIssue(lease, {
    ...flags,
    id,
    config: loadConfig(flags),
    listener: listener(),
    confirm: process.stdin.isTTY && process.stderr.isTTY ? (question) => confirm(question, stopping) : undefined,
    signal: stopping.signal,
    onEntry: (entry) => tell(dim(entry)),
  }).finally(lease.close);
  await (flags.json ? printJson([rowOf(report)]) : printLines(renderFix(report)));
  if (report.notOpened) reportProblem(report.notOpened);
  if (!report.fixed) process.exitCode = 1;
}
