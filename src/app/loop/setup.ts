import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_POLICY, type Policy, parsePolicy, policyOf, tightened } from '../../loop/check/policy.ts';
import { isRecord } from '../../loop/values.ts';
import { configPath } from '../config-path.ts';

export interface Setup {
  policy: Policy;
  /** The command that the project names for its tests. */
  test: string | undefined;
  /** And for installing its dependencies. */
  setup: string | undefined;
  /** The names in its `culprit.json` that count for nothing. */
  ignored: string[];
  mayHaveModels: boolean;
}

export type ReadJson = <T>(path: string, interpret: (value: unknown) => T) => T | Promise<T>;

function fieldsOf(value: unknown): Record<string, unknown> {
  if (!isRecord(value)) throw new TypeError('not a JSON object');
  // The other fields are not read here, but a ban that is misspelt or misplaced must not be passed over.
  for (const name of Object.keys(value)) {
    if (Object.hasOwn(DEFAULT_POLICY, name)) throw new TypeError(`${name}: belongs inside "commands"`);
    if (name !== 'commands' && /^\s*com+ands?\s*$/i.test(name))
      throw new TypeError(`${name}: must be spelt "commands"`);
  }
  return value;
}

function userPart(value: unknown): { policy: Policy; namesModels: boolean } {
  const { commands, models } = fieldsOf(value);
  return { policy: policyOf(parsePolicy(commands)), namesModels: models !== undefined };
}

function projectPart(
  value: unknown,
): Pick<Setup, 'test' | 'setup' | 'ignored'> & { commands: ReturnType<typeof parsePolicy> } {
  const { commands, test, setup, ...others } = fieldsOf(value);
  if (test !== undefined && (typeof test !== 'string' || !test.trim())) throw new TypeError('test: must be a command');
  if (setup !== undefined && typeof setup !== 'string') throw new TypeError('setup: must be a command');
  const policy = parsePolicy(commands);
  const loosening = ['allow', 'disposable'].filter((name) => name in policy).map((name) => `commands.${name}`);
  return { commands: policy, test, setup, ignored: [...Object.keys(others), ...loosening] };
}

/** The user's policy, as the project's `culprit.json` tightens it. */
export async function loadSetup(root: string, read: ReadJson, env = process.env): Promise<Setup> {
  const [own, project] = [configPath(env), join(root, 'culprit.json')];
  const { policy, namesModels } = env.CULPRIT_CONFIG || existsSync(own) ? await read(own, userPart) : userPart({});
  const { commands, ...named } = existsSync(project) ? await read(project, projectPart) : projectPart({});
  const mayHaveModels = env.CULPRIT_MODELS !== 'none' && (namesModels || Boolean(env.CULPRIT_MODELS));
  return { policy: tightened(policy, commands), ...named, mayHaveModels };
}
