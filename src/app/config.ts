import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { defaultDataFolder, formatOf } from '../decide/folder.ts';
import type { Servers } from '../store/store.ts';
import { Refusal } from './errors.ts';

const DEFAULT_LOCK_SECONDS = 30;
const DEFAULT_SWEEP_SECONDS = 300;
const MAX_RETENTION_DAYS = 36_500;

type Env = NodeJS.ProcessEnv;

export interface Config {
  dataFolder: string;
  lockTimeoutMs: number;
}

/** What the user has opted in to. */
export interface Answering {
  comment?: boolean | undefined;
  rerun?: boolean | undefined;
  slackUrl?: string | undefined;
}

export function numberIn(env: Env, name: string, unit: string, least: number): number | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  if (Number(text) >= least) return Number(text);
  throw new Refusal(`${name} must be a number of ${unit}${least > 0 ? `, ${least} or more` : ''}, not "${text}".`);
}

/** A URL may hold a password, so the message doesn't quote it. */
export function urlIn(env: Env, name: string, schemes = ['http', 'https']): string | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  if (URL.canParse(text) && schemes.includes(new URL(text).protocol.slice(0, -1))) return text;
  throw new Refusal(`${name} must be a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`);
}

function switchIn(env: Env, name: string): boolean {
  const text = env[name]?.trim() ?? '';
  if (/^(?:1|true|yes|on)$/i.test(text)) return true;
  if (/^(?:0|false|no|off|)$/i.test(text)) return false;
  throw new Refusal(`${name} must be true or false, not "${text}".`);
}

/** Flags win over the environment. A newer release's folder is refused here, before any command writes to it. */
export function loadConfig(flags: { data?: string | undefined }, env = process.env): Config {
  const dataFolder = flags.data ? resolve(flags.data) : defaultDataFolder(env);
  if (existsSync(dataFolder) && !statSync(dataFolder).isDirectory())
    throw new Refusal(`${dataFolder} is no folder. Name another with --data.`);
  formatOf(dataFolder);
  return {
    dataFolder,
    lockTimeoutMs: (numberIn(env, 'CULPRIT_LOCK_TIMEOUT', 'seconds', 0) ?? DEFAULT_LOCK_SECONDS) * 1000,
  };
}

export function loadServers(env = process.env): Servers {
  const url = urlIn(env, 'CULPRIT_CLICKHOUSE_URL');
  const cluster = env.CULPRIT_CLICKHOUSE_CLUSTER?.trim() || undefined;
  if (url && !/^\/\w*$/.test(new URL(url).pathname))
    throw new Refusal('The path of CULPRIT_CLICKHOUSE_URL names the database, in letters, digits and _ only.');
  return {
    postgres: urlIn(env, 'CULPRIT_POSTGRES_URL', ['postgres', 'postgresql']),
    clickhouse: url ? { url, cluster } : undefined,
  };
}

export function loadAnswering(flags: Answering, env = process.env): Answering {
  return {
    comment: flags.comment ?? switchIn(env, 'CULPRIT_COMMENT'),
    rerun: flags.rerun ?? switchIn(env, 'CULPRIT_RERUN'),
    slackUrl: urlIn(env, 'CULPRIT_SLACK_URL'),
  };
}

export function loadRetention(env = process.env): number | undefined {
  const days = numberIn(env, 'CULPRIT_RETENTION_DAYS', 'days', 1);
  return days && Math.min(Math.ceil(days), MAX_RETENTION_DAYS);
}

export const loadSweepSeconds = (env = process.env): number =>
  numberIn(env, 'CULPRIT_SWEEP_SECONDS', 'seconds', 1) ?? DEFAULT_SWEEP_SECONDS;
