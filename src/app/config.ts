import { resolve } from 'node:path';
import { defaultDataFolder } from '../decide/folder.ts';
import { Refusal } from './errors.ts';

const DEFAULT_LOCK_SECONDS = 30;

export interface Config {
  dataFolder: string;
  lockTimeoutMs: number;
}

/** Flags win over the environment. */
export function loadConfig(flags: { data?: string | undefined }, env = process.env): Config {
  const lockSeconds = Number(env.CULPRIT_LOCK_TIMEOUT || DEFAULT_LOCK_SECONDS);
  if (!(lockSeconds >= 0))
    throw new Refusal(`CULPRIT_LOCK_TIMEOUT must be a number of seconds, not "${env.CULPRIT_LOCK_TIMEOUT}".`);
  return {
    dataFolder: flags.data ? resolve(flags.data) : defaultDataFolder(env),
    lockTimeoutMs: lockSeconds * 1000,
  };
}
