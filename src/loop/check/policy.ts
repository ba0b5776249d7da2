import { basename } from 'node:path';
import { wordsOf } from '../shell/words.ts';
import { isRecord } from '../values.ts';
import { EFFECTS, type Effect, IRREVERSIBLE, strictest, VERDICTS, type Verdict } from './effects.ts';

export interface Policy {
  /** The verdict for each effect. */
  effects: Record<Effect, Verdict>;
  /** Commands by their first words, with `*` for any text within a word. */
  allow: string[];
  ask: string[];
  deny: string[];
  /** More names of folders and files that may be deleted without asking. */
  disposable: string[];
  /** Lets the hook skip the agent's own prompt for commands that the rules see through. */
  grant: boolean;
}

export const DEFAULT_POLICY: Policy = {
  effects: {
    deletes: 'ask',
    network: 'allow',
    'remote-write': 'ask',
    'discards-work': 'ask',
    'rewrites-history': 'ask',
    system: 'ask',
    secrets: 'ask',
    'runs-download': 'ask',
  },
  allow: [],
  ask: [],
  deny: [],
  disposable: [],
  grant: false,
};

export type PolicySettings = Partial<Omit<Policy, 'effects'>> & { effects?: Partial<Policy['effects']> };

function faultOf(name: string, value: unknown): string | false {
  if (!Object.hasOwn(DEFAULT_POLICY, name)) return `is not one of ${Object.keys(DEFAULT_POLICY).join(', ')}`;
  if (name === 'grant') return typeof value !== 'boolean' && 'must be true or false';
  if (name !== 'effects')
    return (
      !(Array.isArray(value) && value.every((it) => typeof it === 'string' && it.trim())) && 'must be a list of text'
    );
  if (!isRecord(value)) return 'must give each effect a verdict';
  for (const [effect, verdict] of Object.entries(value)) {
    if (!Object.hasOwn(EFFECTS, effect)) return `"${effect}" is not one of ${Object.keys(EFFECTS).join(', ')}`;
    if (!VERDICTS.includes(verdict as Verdict)) return `"${effect}" must be allow, ask or deny`;
  }
  return false;
}

/** Checked by hand, since loading a schema library would take longer than the rest of the hook. */
export function parsePolicy(given: unknown = {}): PolicySettings {
  if (!isRecord(given)) throw new TypeError('commands: must be an object');
  for (const [name, value] of Object.entries(given)) {
    const fault = faultOf(name, value);
    if (fault) throw new TypeError(`commands.${name}: ${fault}`);
  }
  return given;
}

/** The user's own settings. */
export function policyOf(settings: PolicySettings = {}): Policy {
  const effects = { ...DEFAULT_POLICY.effects, ...parsePolicy(settings).effects };
  const waved = IRREVERSIBLE.find((effect) => effects[effect] === 'allow');
  if (waved) throw new TypeError(`commands.effects: "${waved}" can't be undone, so it must be ask or deny`);
  return { ...DEFAULT_POLICY, ...settings, effects };
}

/** Adds a project's settings, of which only those that tighten count. */
export function tightened(policy: Policy, project: PolicySettings): Policy {
  const effects = { ...policy.effects };
  for (const [effect, verdict] of Object.entries(project.effects ?? {}) as [Effect, Verdict][])
    effects[effect] = strictest([effects[effect], verdict]);
  const { ask = [], deny = [], grant = true } = project;
  return {
    ...policy,
    effects,
    ask: [...policy.ask, ...ask],
    deny: [...policy.deny, ...deny],
    grant: policy.grant && grant,
  };
}

function wordFits(written: string, typed: string): boolean {
  const [pattern, word] = [written.normalize(), typed.normalize()];
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined || !word.startsWith(first)) return pattern === word;
  let at = first.length;
  for (const piece of pieces) {
    const found = word.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return word.slice(at).endsWith(last);
}

/** Whether the command begins with the pattern's words. */
export const beginsWith = (argv: readonly string[], pattern: string): boolean =>
  wordsOf(pattern).every((word, at) => at < argv.length && wordFits(word, argv[at] as string));

/** Whether the pattern's words come in order, so that a path or a flag in between gets no command past a ban. */
export function mentions([program = '', ...args]: readonly string[], pattern: string): boolean {
  const [name = '', ...words] = wordsOf(pattern);
  const found = args.reduce(
    (count, arg) => count + Number(count < words.length && wordFits(words[count] as string, arg)),
    0,
  );
  return wordFits(basename(name).toLowerCase(), basename(program).toLowerCase()) && found === words.length;
}
