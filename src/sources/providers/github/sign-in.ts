import { createPrivateKey } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { App, Octokit, RequestError } from 'octokit';
import { z } from 'zod';
import { Api, type Server } from '../api.ts';
import { PUBLIC_HOST, tokenIn } from '../hosts.ts';
import { type ConnectOptions, ignoring, ProviderError } from '../provider.ts';
import { type Send, SILENCE_MS } from '../wire.ts';
import { ghLogin, type Site } from './server.ts';

const API_VERSION = '2022-11-28';

type Client = InstanceType<typeof Octokit>;

/** `Api` does the waiting and retrying, since it knows the reserve and the caller's patience. */
function clientFor({ api }: Site): typeof Octokit {
  const quiet = (): void => undefined;
  // The calls that Octokit makes by itself, for an app's tokens, come with no signal.
  const guarded: typeof fetch = (url, request) =>
    fetch(url, { ...request, redirect: 'manual', signal: request?.signal ?? AbortSignal.timeout(SILENCE_MS) });
  return Octokit.defaults({
    baseUrl: api,
    userAgent: 'culprit',
    throttle: { enabled: false },
    retry: { enabled: false },
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { fetch: guarded },
  });
}

function sendThrough(client: Client): Send {
  return async (url, { method, headers, body, signal }) => {
    const reply = await client
      .request(`${method} ${url}`, {
        headers: { ...headers, 'x-github-api-version': API_VERSION },
        data: body,
        request: { signal, parseSuccessResponseBody: false },
      })
      .catch((error: unknown) => {
        if (!(error instanceof RequestError) || !error.response) throw error;
        return { ...error.response, data: error.status === 304 ? null : JSON.stringify(error.response.data) };
      });
    return new Response(reply.data || null, { status: reply.status, headers: reply.headers as Record<string, string> });
  };
}

async function privateKeyIn(env: NodeJS.ProcessEnv): Promise<string> {
  const given = env.GITHUB_APP_PRIVATE_KEY?.trim() ?? '';
  try {
    const pem = given.includes('-----BEGIN') ? given.replaceAll('\\n', '\n') : await readFile(given, 'utf8');
    return String(createPrivateKey(pem).export({ type: 'pkcs8', format: 'pem' }));
  } catch {
    throw new ProviderError(
      'setup',
      "Set GITHUB_APP_PRIVATE_KEY to the app's private key: its PEM text, or its file's path.",
    );
  }
}

async function asApp(appId: string, site: Site, repo: string, options: ConnectOptions): Promise<Server> {
  const app = new App({ appId, privateKey: await privateKeyIn(options.env ?? process.env), Octokit: clientFor(site) });
  const server = {
    title: 'GitHub',
    base: site.api,
    credential: 'the GitHub App',
    remedy: "Check GITHUB_APP_ID, GITHUB_APP_PRIVATE_KEY and this machine's clock.",
  };
  const installation = await new Api({ ...server, account: `app ${appId}`, send: sendThrough(app.octokit) }, options)
    .get(`/repos/${repo}/installation`, z.object({ id: z.int() }), {
      to: `find the app on ${repo}`,
      needs: 'access to it',
    })
    .catch(ignoring('gone'));
  if (!installation)
    throw new ProviderError(
      'setup',
      `The GitHub App is not installed on ${repo}. Check the name, or install it there.`,
    );
  const send = sendThrough(await app.getInstallationOctokit(installation.id));
  return { ...server, account: `installation ${installation.id}`, send };
}

/** Picks the credential. Those of the environment go only to the server that it names. */
export async function signIn(site: Site, repo: string, options: ConnectOptions): Promise<Server> {
  const env = options.env ?? process.env;
  const isPublic = site.host === PUBLIC_HOST.github;
  const variables = [...(isPublic ? [] : ['GH_ENTERPRISE_TOKEN']), 'GITHUB_TOKEN', 'GH_TOKEN'];
  const given = site.isConfigured ? tokenIn(env, variables) : undefined;
  const appId = site.isConfigured && env.GITHUB_APP_ID?.trim();
  if (!given && appId) return asApp(appId, site, repo, options);
  const token = given?.token ?? (await ghLogin(site.host, env));
  const logIn = `run \`gh auth login${isPublic ? '' : ` --hostname ${site.host}`}\``;
  const remedy = site.isConfigured
    ? `Set ${given?.name ?? 'GITHUB_TOKEN'} to a valid token, or ${given ? 'unset it and ' : ''}${logIn}.`
    : `Set GITHUB_API_URL to ${site.api} and GITHUB_TOKEN to a token for it, or ${logIn}.`;
  if (!token && !site.isConfigured && !isPublic)
    throw new ProviderError('setup', `${site.host} is not the GitHub server that is set up. ${remedy}`);
  return {
    title: 'GitHub',
    base: site.api,
    credential: given?.name ?? (token && "gh's login"),
    remedy,
    account: token ?? '',
    send: sendThrough(new (clientFor(site))({ auth: token })),
  };
}
