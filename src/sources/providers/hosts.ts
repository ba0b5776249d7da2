import { ProviderError, type ProviderName } from './provider.ts';

export const PUBLIC_HOST: Record<ProviderName, string> = { github: 'github.com', gitlab: 'gitlab.com' };

/** The variables that name a server, the strongest first. */
export const SERVER_VARIABLES: Record<ProviderName, string[]> = {
  github: ['GITHUB_API_URL', 'GITHUB_SERVER_URL', 'GH_HOST'],
  gitlab: ['GITLAB_URL', 'CI_SERVER_URL', 'GITLAB_HOST'],
};

/** Reads a URL or a bare host name. */
export function serverUrl(text: string): URL | undefined {
  const full = text.includes('://') ? text.trim() : `https://${text.trim()}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  return url && /^https?:$/.test(url.protocol) ? url : undefined;
}

/** The first of these variables that is set. Its value is never shown, since it may hold a password. */
export function configuredUrl(env: NodeJS.ProcessEnv, names: string[]): URL | undefined {
  const name = names.find((each) => env[each]?.trim());
  if (!name) return undefined;
  const url = serverUrl(env[name] ?? '');
  if (!url) throw new ProviderError('setup', `${name} is not an http or https URL.`);
  return url;
}

export const baseOf = (url: URL): string => url.origin + url.pathname.replace(/(?<!\/)\/+$/, '');

export const isLoopback = ({ hostname }: URL): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);

/** An ssh remote doesn't know the web server's port. */
export const isHostOf = (host: string, url: URL): boolean => host === url.host || host === url.hostname;

/** A line break in a header makes `fetch` throw an error that quotes it. */
export function tokenIn(env: NodeJS.ProcessEnv, names: string[]): { name: string; token: string } | undefined {
  const name = names.find((each) => env[each]?.trim());
  if (!name) return undefined;
  const token = env[name]?.trim() ?? '';
  if (/[^!-~]/.test(token))
    throw new ProviderError('setup', `${name} holds characters that no token has. Set it again.`);
  return { name, token };
}
