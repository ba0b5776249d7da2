import { Cascade, choice, labelsOf } from '../../src/decide/index.ts';
import { seededRandom } from '../../src/decide/shuffle.ts';
import { folderWith } from './files.ts';

export const CAUSE = choice('Why did it fail?', { network: 'A remote host failed', code: 'A bug', disk: null });

export const cascadeWith = (options) => new Cascade({ data: folderWith(), auditShare: 0, refit: false, ...options });

/** A tier that gives `[answer, confidence]` as `script` says, and keeps what it was asked. */
export function scripted(script, { model = 'v1', usd = 0.001, ...more } = {}) {
  const tier = {
    ...more,
    model,
    asked: [],
    async ask({ state, questions, onCall }) {
      tier.asked.push({ state: state.value, questions });
      onCall({
        model: tier.model,
        usd,
        ms: 1,
        inputTokens: 90,
        outputTokens: 10,
        cacheReadTokens: 0,
        cacheWriteTokens: 0,
      });
      const answers = questions.map((question) => {
        const [answer, confidence] = script(state.value, question);
        const labels = labelsOf(question);
        return labels.map((label) => (1 - confidence) / labels.length + (label === String(answer) ? confidence : 0));
      });
      return { model: tier.model, answers };
    },
  };
  return tier;
}

const PHRASES = {
  network: [
    'connection timed out',
    'could not resolve the host',
    'the registry is unreachable',
    'TLS handshake failed',
  ],
  code: ['undefined is not a function', 'the assertion failed', 'a type does not match', 'null pointer dereference'],
  disk: ['no space left on device', 'the disk quota is exceeded', 'the volume is full', 'out of storage'],
};
const PLACES = 'api web worker billing search mailer auth cart admin export'.split(' ');
const STAGES = 'build test deploy install lint package release migrate'.split(' ');

/** Distinct made-up failures, each with its cause. */
export function failures(count) {
  const random = seededRandom(7);
  const any = (items) => items[Math.floor(random() * items.length)];
  const made = new Map();
  while (made.size < count) {
    const answer = any(Object.keys(PHRASES));
    made.set(`${any(PHRASES[answer])} in the ${any(PLACES)} ${any(STAGES)} step`, answer);
  }
  return [...made].map(([state, answer]) => ({ state, answer }));
}
