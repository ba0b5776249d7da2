import type { Server } from '../api.ts';
import { baseOf, configuredUrl, isHostOf, isLoopback, PUBLIC_HOST, SERVER_VARIABLES, tokenIn } from '../hosts.ts';
import { type Address, ProviderError } from '../provider.ts';
import { sendWith } from '../wire.ts';

/** Finds the server and the project's path on it. The token goes only to the server that the environment names. */
export function signIn({ host, repo }: Address, env: NodeJS.ProcessEnv): { server: Server; web: string; repo: string } {
  const publicUrl = new URL(`https://${PUBLIC_HOST.gitlab}`);
  const named = configuredUrl(env, SERVER_VARIABLES.gitlab) ?? publicUrl;
  const isPublic = host === PUBLIC_HOST.gitlab;
  const isConfigured = !host || isHostOf(host, named) || (isPublic && isLoopback(named));
  const remedy = isConfigured
    ? 'Set GITLAB_TOKEN to a valid token with the scope "read_api".'
    : `Set GITLAB_URL to https://${host} and GITLAB_TOKEN to a token for it.`;
  if (!isConfigured && !isPublic)
    throw new ProviderError('setup', `${host} is not the GitLab server that is set up. ${remedy}`);
  const web = baseOf(isConfigured ? named : publicUrl).replace(/\/api\/v4$/, '');
  const given = isConfigured ? tokenIn(env, ['GITLAB_TOKEN']) : undefined;
  // A server under a sub-path has it in every URL, before the project.
  const subPath = `${new URL(web).pathname.slice(1)}/`;
  return {
    web,
    repo: host && repo.startsWith(subPath) ? repo.slice(subPath.length) : repo,
    server: {
      title: 'GitLab',
      base: `${web}/api/v4`,
      credential: given?.name,
      remedy,
      account: given?.token ?? '',
      send: sendWith({ 'user-agent': 'culprit', ...(given && { 'private-token': given.token }) }),
    },
  };
}
