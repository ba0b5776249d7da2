import { type Answer, BLAME_WORDS, type Cause, GAP_WORDS, SIDE_WORDS, type Side } from '../../app/answers/answer.ts';
import type { Lead } from '../../app/remote/triage.ts';
import { shortCommit } from '../../triage/history.ts';
import type { Suggest } from '../suggest.ts';
import { quoted, truncate, WIDTH } from './layout.ts';
import { bold, dim, green, nextStep, plural, red, someOf, yellow } from './style.ts';
import { hang } from './wrap.ts';

const CAUSES = 5;
const LINES = 6;
const INDENT = '  ';
const PAINT: Record<Side, (text: string) => string> = { yours: red, unsure: yellow, others: green };

function causeLines({ side, issue, finding, jobs, lines }: Cause): string[] {
  const [{ blame, proof }] = jobs;
  const [suspect] = finding?.suspects ?? [];
  const label = SIDE_WORDS[side].toUpperCase();
  return [
    '',
    `${PAINT[side](bold(label))} ${bold(truncate(`#${issue.id} ${issue.title}`, WIDTH - label.length - 1))}`,
    dim(INDENT + truncate(someOf(jobs.map(({ job }) => job)), WIDTH - INDENT.length)),
    ...quoted(lines.slice(0, LINES), INDENT),
    ...hang(INDENT, `${BLAME_WORDS[blame]}${proof ? `: ${proof}` : '.'}`),
    ...(finding?.standing === 'verified' ? hang(`${INDENT}Cause `, finding.cause) : []),
    ...(suspect ? hang(`${INDENT}Suspect ${yellow(shortCommit(suspect.commit))} `, suspect.subject) : []),
  ];
}

/** `below` adds a cause's last lines, such as a link. */
export function renderAnswer({ causes, knockOns }: Answer, below: (cause: Cause) => string[] = () => []): string[] {
  const rest = [
    causes.length > CAUSES && plural(causes.length - CAUSES, 'more cause'),
    knockOns > 0 && `${plural(knockOns, 'job')} failed only because of another`,
  ].filter(Boolean);
  return [
    ...causes.slice(0, CAUSES).flatMap((cause) => [...causeLines(cause), ...below(cause)]),
    ...(rest.length > 0 ? ['', dim(rest.join('; '))] : []),
  ];
}

function latestFailures({ causes }: Answer): string[] {
  const shown = causes
    .slice(0, CAUSES)
    .flatMap(({ issue, jobs: [{ job, branch }], lines }) => [
      truncate(`${bold(`#${issue.id}`)} ${job}${branch && ` on ${branch}`}: ${issue.title}`, WIDTH),
      ...quoted(lines.slice(0, 2), INDENT),
    ]);
  return shown.length > 0 ? [dim('The latest failures, while the rest is read:'), ...shown, ''] : [];
}

export function renderLead({ focus, answer, provider }: Lead, suggest: Suggest): string[] {
  if (!focus) return latestFailures(answer);
  const { name, jobs } = focus;
  const { gap } = answer;
  const failed = answer.causes.reduce((sum, cause) => sum + cause.jobs.length, answer.knockOns);
  const tally =
    jobs === 0
      ? `no job has ${gap === 'unread' ? 'been stored' : 'finished'}`
      : failed === 0 && !gap
        ? green(`no failures in ${plural(jobs, 'job')}`)
        : `${failed} of ${plural(jobs, 'job')} failed`;
  return [
    `${bold(name)}: ${tally}${gap ? `, and ${GAP_WORDS[gap]}` : ''}`,
    ...renderAnswer(answer, ({ issue, jobs: [job] }) => [
      dim(INDENT + provider.jobUrl(job)),
      nextStep(suggest('issues', 'show', issue.id), INDENT),
    ]),
  ];
}
