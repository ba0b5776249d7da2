import { type Context, createContext, runInContext } from 'node:vm';
import { safeText } from '../../logs/read/redact.ts';
import { HIDDEN } from '../shell/words.ts';
import { EFFECTS, type Effect, IRREVERSIBLE, type Sighting, strictest, type Verdict } from './effects.ts';
import { beginsWith, DEFAULT_POLICY, mentions, type Policy } from './policy.ts';
import { Survey } from './survey.ts';
import type { Scratch, Workspace } from './workspace.ts';

const TIME_LIMIT_MS = 5000;
const SHOWN_CHARS = 100;
const SHOWN_REASONS = 3;

/** What the rules alone make of a command. */
export interface Ruling {
  verdict: Verdict;
  effects: Effect[];
  why: string;
  /** The verdict is `ask` only because no rule knows one of its programs. */
  isMerelyUnknown: boolean;
  /** It is allowed, stays off the network, and runs no code that the rules didn't read. */
  isTransparent: boolean;
  /** The files that it would make and move. */
  scratch: Scratch;
}

type Objection = { verdict: Verdict; subject: string; why: string; isUnknown?: boolean };

function shown(argv: readonly string[]): string {
  if (argv.length === 0) return 'It';
  const text = safeText(argv.join(' ').replaceAll(HIDDEN, '…')).replace(/\s+/g, ' ');
  return `\`${text.length > SHOWN_CHARS ? `${text.slice(0, SHOWN_CHARS).toWellFormed()}…` : text}\``;
}

const isEffect = (kind: Sighting['kind']): kind is Effect => Object.hasOwn(EFFECTS, kind);

function verdictOn({ kind, weight, argv }: Sighting, policy: Policy): Verdict {
  if (weight === 'ruinous') return 'deny';
  const usual = isEffect(kind) ? policy.effects[kind] : 'ask';
  if (usual === 'deny' || IRREVERSIBLE.includes(kind as Effect)) return strictest([usual, 'ask']);
  const isTrusted = kind !== 'opaque' && policy.allow.some((pattern) => beginsWith(argv, pattern));
  return weight === 'routine' || isTrusted ? 'allow' : usual;
}

function objectionsTo({ sightings, calls }: Survey, policy: Policy): Objection[] {
  // One long command may have thousands of sightings.
  const subjects = new Map<readonly string[], string>();
  const seen = sightings.flatMap((sighting) => {
    const { kind, argv, why = isEffect(kind) ? EFFECTS[kind] : 'is not known to the rules' } = sighting;
    const verdict = verdictOn(sighting, policy);
    if (verdict === 'allow') return [];
    const subject = subjects.get(argv) ?? shown(argv);
    subjects.set(argv, subject);
    return [{ verdict, subject, why, isUnknown: kind === 'unknown' }];
  });
  const listed = (['deny', 'ask'] as const).flatMap((verdict) =>
    calls
      .filter((argv) => policy[verdict].some((pattern) => mentions(argv, pattern)))
      .map((argv) => ({ verdict, subject: shown(argv), why: `is on the policy's "${verdict}" list` })),
  );
  return [...listed, ...seen];
}

function sentences(objections: Objection[]): string {
  const subjects = [...new Set(objections.map(({ subject }) => subject))].slice(0, SHOWN_REASONS);
  const about = (subject: string): string[] => [
    ...new Set(objections.filter((each) => each.subject === subject).map(({ why }) => why)),
  ];
  return subjects.map((subject) => `${subject} ${about(subject).join(', and ')}.`).join(' ');
}

/** Only a script can be given a time limit. Making its context takes longer than most surveys do. */
let timed: Context | undefined;

/** An agent runs the command if its hook times out, so slow work has to end as `ask` before that. */
function surveyInTime(command: string, workspace: Workspace): Survey {
  timed ??= createContext();
  timed.survey = () => new Survey(command, workspace);
  try {
    return runInContext('survey()', timed, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    const survey = new Survey('', workspace);
    survey.unreadable(`it takes more than ${TIME_LIMIT_MS / 1000} seconds`);
    return survey;
  }
}

/** Judges a shell command by code alone. It never runs it. */
export function ruleOn(command: string, workspace: Workspace, policy: Policy = DEFAULT_POLICY): Ruling {
  const survey = surveyInTime(command, { ...workspace, disposable: policy.disposable });
  const objections = objectionsTo(survey, policy);
  const verdict = strictest(objections.map((objection) => objection.verdict));
  const effects = [...new Set(survey.sightings.map(({ kind }) => kind).filter(isEffect))];
  const isMerelyUnknown = verdict === 'ask' && objections.every(({ isUnknown }) => isUnknown);
  const reasons = objections.filter((each) => each.verdict === verdict && (isMerelyUnknown || !each.isUnknown));
  const allowed = effects.length > 0 ? 'The policy allows what it does.' : 'The rules see no risk in it.';
  const { created, filled } = survey.places;
  return {
    verdict,
    effects,
    why: sentences(reasons) || allowed,
    isMerelyUnknown,
    isTransparent: verdict === 'allow' && survey.isTransparent && survey.isGrantable && !effects.includes('network'),
    scratch: { created, filled },
  };
}
