import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { baseOf, configuredUrl, isHostOf, isLoopback, PUBLIC_HOST, SERVER_VARIABLES } from '../hosts.ts';

const GH_TIMEOUT_MS = 5000;

export interface Site {
  api: string;
  web: string;
  /** The host that the API belongs to, under which `gh` keeps its login. */
  host: string;
  /** Whether it is the server that the environment's credentials are for. */
  isConfigured: boolean;
}

const isHosted = (host: string): boolean => host === PUBLIC_HOST.github || host.endsWith('.ghe.com');

const apiAt = (web: URL): URL => new URL(isHosted(web.host) ? `https://api.${web.host}` : `${web.origin}/api/v3`);

function webOf(api: URL): URL {
  const host = api.host.replace(/^api\./, '');
  return new URL(isHosted(host) ? `https://${host}` : api.origin);
}

/** The server to ask about a repository on this host. */
export function siteOf(host: string | undefined, env: NodeJS.ProcessEnv): Site {
  const [namedApi, ...others] = SERVER_VARIABLES.github.map((variable) => configuredUrl(env, [variable]));
  const namedWebs = others.filter((url) => url !== undefined);
  const api = namedApi ?? apiAt(namedWebs[0] ?? new URL(`https://${PUBLIC_HOST.github}`));
  const own = webOf(api);
  // A server of one's own may have its API, or a proxy for it, on another host than its pages.
  const webs = namedApi && !isHosted(own.host) ? [...namedWebs, own] : [own];
  const isConfigured =
    !host || [api, ...webs].some((url) => isHostOf(host, url)) || (host === PUBLIC_HOST.github && isLoopback(api));
  if (isConfigured) return { api: baseOf(api), web: baseOf(webs[0] ?? own), host: own.host, isConfigured };
  const web = new URL(`https://${host}`);
  return { api: baseOf(apiAt(web)), web: web.origin, host: web.host, isConfigured };
}

/** The login that `gh` has stored for this host. It would answer for any host with a token from the environment. */
export async function ghLogin(host: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const withoutTokens = Object.fromEntries(
    Object.entries(env).filter(([name]) => !/^(?:GH|GITHUB)_.*TOKEN$/i.test(name)),
  );
  const options = { env: withoutTokens, timeout: GH_TIMEOUT_MS };
  const result = await promisify(execFile)('gh', ['auth', 'token', `--hostname=${host}`], options).catch(
    () => undefined,
  );
  return /^[!-~]+$/.exec(result?.stdout.trim() ?? '')?.[0];
}
