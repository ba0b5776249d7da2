import { Cascade, choice } from '../../src/decide/index.ts';
import { seededRandom } from '../../src/decide/shuffle.ts';
import { CAUSE, scripted } from '../../test/support/cascade.ts';

const QUESTIONS = 4;
const STATES = 5000;
const OTHER_CALLS = 80_000;
const TOKENS = { inputTokens: 3000, outputTokens: 200, cacheReadTokens: 2000, cacheWriteTokens: 0, ms: 1 };

/** Logs a scripted model's decisions through the real cascade: some unsure, some in shadow mode. */
export async function writeDecisions(data) {
  const random = seededRandom(3);
  const cheap = scripted(({ confidence }) => ['network', confidence]);
  const cascade = new Cascade({ data, cheap, auditShare: 0, refit: false });
  for (let number = 0; number < QUESTIONS; number++) {
    const question = choice(`Why did job ${number} fail?`, CAUSE.criteria);
    for (let at = 0; at < STATES; at++) {
      const state = { text: `failure ${at} of the nightly build`, confidence: random() ** 0.25 };
      if (at % 5 > 0) await cascade.decide(state, question);
      else
        await cascade.compare(state, question, { answer: random() < state.confidence ? 'network' : 'code', usd: 0.01 });
    }
  }
  for (let at = 0; at < OTHER_CALLS; at++) {
    const [model, role, tier] = at % 4 ? ['small', 'reader', 'cheap'] : ['large', 'planner', 'frontier'];
    cascade.log.bill({ model, usd: at % 4 ? 0.0004 : 0.01, ...TOKENS }, role, tier);
  }
}
