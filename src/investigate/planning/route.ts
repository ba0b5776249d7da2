import type { Cascade } from '../../decide/cascade.ts';
import { choice } from '../../decide/question.ts';
import type { Subject } from '../investigate.ts';
import { briefingOf } from './briefing.ts';
import type { Trace } from './trace.ts';

const ROUTE = choice(
  'How much more investigation does this CI issue need before an engineer can act on it?',
  {
    settled: 'None: the figures already give the cause and what brought it in',
    cheap: 'A little: the error names the fault, and reading one file or commit would confirm it',
    frontier: 'Much: the cause is hidden, intermittent or disputed by the figures',
  },
  { name: 'investigation route', minConfidence: 0.8 },
);

/** Code has its proof of an outage, and no reading would add to it. */
const byRule = ({ byCode }: Subject): 'settled' | undefined => (byCode.blame === 'infra' ? 'settled' : undefined);

/** Doubt goes to the frontier. */
export async function route(
  cascade: Cascade,
  subject: Subject,
  trace: Trace,
): Promise<'settled' | 'cheap' | 'frontier'> {
  const question = { ...ROUTE, rule: () => byRule(subject) };
  const { answer, settledBy, usd } = await cascade.decide(await briefingOf(subject), question, {
    role: 'router',
    unattended: true,
    timeoutMs: 30_000,
  });
  const chosen = answer === null || answer === 'other' ? 'frontier' : answer;
  trace.add({
    who: 'router',
    what: 'route',
    text: `${chosen} (${answer === null ? 'no tier was sure' : settledBy})`,
    usd,
  });
  return chosen;
}
