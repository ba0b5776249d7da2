import { Refusal } from '../../app/errors.ts';
import { type Audited, audit } from '../../app/loop/audit.ts';
import { safeText } from '../../logs/read/redact.ts';
import type { Bucket } from '../../loop/audit/buckets.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines, reportProblem, tell } from '../output.ts';
import { table } from '../render/layout.ts';
import { bold, count, dim, dollars, percent, plural } from '../render/style.ts';
import { hang } from '../render/wrap.ts';

const BUCKETS: [Bucket, string, string][] = [
  ['generation', 'generation', 'writing code and answers'],
  ['choice', 'finite choice', 'what to search or read next'],
  ['rule', 'exact rule', 'tests, builds, bookkeeping'],
  ['irreversible', 'irreversible', 'should wait for a person'],
];

function render({ usd, steps, tokens, transcripts, buckets, savings, unpriced }: Audited): string[] {
  const share = (part: number | null): string => (usd && part !== null ? percent(part / usd) : '');
  const rows = BUCKETS.map(([bucket, name, meaning]) => [
    name,
    buckets[bucket].steps,
    dollars(buckets[bucket].usd),
    share(buckets[bucket].usd),
    meaning,
  ]);
  const changes = savings.flatMap(({ change, estimatedUsd, steps: touched }) =>
    hang(
      `  ${`~${dollars(estimatedUsd)}`.padStart(8)} ${share(estimatedUsd).padStart(4)}  `,
      `${change} ${dim(`(${plural(touched, 'step')})`)}`,
    ),
  );
  const kinds = `${count(tokens.input)} input, ${count(tokens.output)} output, ${count(tokens.cacheWrite)} written to the cache, ${count(tokens.cacheRead)} read`;
  return [
    `${bold(dollars(usd))}${usd === null ? '' : ' at list prices'}, for ${plural(steps, 'step')} in ${plural(transcripts, 'transcript')}`,
    ...hang('', dim(`Tokens: ${kinds}`)),
    ...(steps > 0 ? ['', ...table(['kind of step', 'steps', 'cost', 'share', ''], rows)] : []),
    ...(changes.length > 0
      ? ['', `${bold('Estimated savings')} ${dim("They overlap, so they don't add up.")}`, ...changes]
      : []),
    ...(unpriced.length > 0
      ? ['', ...hang('', `No price is known for ${unpriced.join(', ')}. "prices" in the config file adds one.`)]
      : []),
  ];
}

export async function run(paths: string[], flags: GlobalFlags): Promise<void> {
  const audited = await audit(paths, reportProblem);
  if (!audited && process.exitCode) return;
  if (!audited) throw new Refusal('No transcript of Claude Code or Codex was found.');
  const { damagedLines, damaged } = audited;
  if (damagedLines > 0) tell(safeText(`Skipped ${plural(damagedLines, 'damaged line')}, the first at ${damaged[0]}`));
  await (flags.json ? printJson([audited]) : printLines(render(audited)));
}
