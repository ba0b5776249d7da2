import { clip } from '../../logs/line.ts';
import { safeText } from '../../logs/read/redact.ts';
import { isHostOf, PUBLIC_HOST, SERVER_VARIABLES, serverUrl } from './hosts.ts';
import { type Address, ProviderError, type ProviderName } from './provider.ts';

const PROVIDERS: ProviderName[] = ['github', 'gitlab'];
const FORM: Record<ProviderName, string> = { github: 'github:owner/repo', gitlab: 'gitlab:group/project' };
const OTHER_NAME = /^(?:www|ssh|altssh)\.(?=git(?:hub|lab)\.com$)/;
const SCP_REMOTE = /^(?:[^@/\s]+@)?([\w.-]{2,}):(?!\/\/)(.+)$/;
const GITHUB_PAGE = /^[^/]+\/[^/]+\/(?:actions\/runs|pull)\/\d/;
const GITLAB_PAGE = /\/-(?:\/|$)/;
const NUMBERED_PAGE = /^(actions\/runs|runs|pull|pipelines|jobs|merge_requests)\/([^/]+)/;

/** A name goes into the path of every call, so it may hold nothing that could lead elsewhere. */
export function isRepoName(provider: ProviderName, repo: string): boolean {
  const parts = repo.split('/');
  return (
    parts.length >= 2 &&
    parts.length <= (provider === 'github' ? 2 : 21) &&
    parts.every((part) => /^[\w.-]{1,255}$/.test(part) && !/^(?:\.\.?|-)$/.test(part))
  );
}

const trimmed = (path: string): string => path.split('/').filter(Boolean).join('/');
const repoIn = (path: string): string => trimmed(path).replace(/\.git$/i, '');

function providerAt(host: string, env: NodeJS.ProcessEnv): ProviderName | undefined {
  const isNamedBy = (variable: string): boolean => {
    const url = serverUrl(env[variable] ?? '');
    return url !== undefined && isHostOf(host, url);
  };
  return (
    PROVIDERS.find((provider) => host === PUBLIC_HOST[provider]) ??
    PROVIDERS.find((provider) => SERVER_VARIABLES[provider].some(isNamedBy)) ??
    PROVIDERS.find((provider) => host.split(/[.:-]/).includes(provider)) ??
    (host.endsWith('.ghe.com') ? 'github' : undefined)
  );
}

function splitPage(provider: ProviderName, path: string): [repo: string, page: string] {
  const parts = path.split('/');
  if (provider === 'github') return [parts.slice(0, 2).join('/'), parts.slice(2).join('/')];
  const mark = GITLAB_PAGE.exec(path);
  return mark ? [path.slice(0, mark.index), path.slice(mark.index + mark[0].length)] : [path, ''];
}

/** Any other page of a repository stands for the repository. Nothing, if the page's number is wrong. */
function subjectOf(page: string): Pick<Address, 'run' | 'pullRequest'> | undefined {
  const [, kind, named = ''] = NUMBERED_PAGE.exec(page) ?? [];
  if (!kind || /^(?:new|latest|charts)$/.test(named)) return {};
  const number = named.replace(/\.(?:diff|patch)$/, '');
  if (kind === 'pull' || kind === 'merge_requests')
    return /^[1-9]\d{0,8}$/.test(number) ? { pullRequest: Number(number) } : undefined;
  if (!/^[1-9]\d{0,18}$/.test(number)) return undefined;
  return { run: kind === 'jobs' || kind === 'runs' ? `job-${number}` : number };
}

function malformed(source: string, advice: string): ProviderError {
  const shown = clip(safeText(source.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '')), 200);
  return new ProviderError('setup', `${shown}: ${advice}`);
}

function addressOfPage(text: string, named: ProviderName | undefined, env: NodeJS.ProcessEnv): Address {
  const url = serverUrl(text);
  if (!url) throw malformed(text, 'not a valid URL.');
  const host = url.host.replace(OTHER_NAME, '');
  const path = trimmed(url.pathname);
  const byShape = GITLAB_PAGE.test(path) ? 'gitlab' : GITHUB_PAGE.test(path) ? 'github' : undefined;
  const provider = named ?? providerAt(host, env) ?? byShape;
  if (!provider)
    throw malformed(text, 'not a known GitHub or GitLab server. If it is one, put github: or gitlab: before the URL.');
  const [where, page] = splitPage(provider, path);
  const [repo, subject] = [repoIn(where), subjectOf(page)];
  if (!isRepoName(provider, repo) || !subject)
    throw malformed(text, 'not the URL of a repository, a run, a job or a pull request.');
  return { provider, host, repo, ...subject };
}

/** Gives nothing for a source that is no address, such as a file's path. */
export function parseAddress(source: string, env: NodeJS.ProcessEnv = process.env): Address | undefined {
  const [, prefix, rest = ''] = /^(?:(github|gitlab):)?(.*)$/is.exec(source.trim()) ?? [];
  const provider = prefix?.toLowerCase() as ProviderName | undefined;
  if (/^https?:\/\//i.test(rest)) return addressOfPage(rest, provider, env);
  if (!provider) return /^(?:git@|ssh:\/\/)/.test(rest) ? addressOfRemote(rest, env) : undefined;
  const repo = repoIn(rest);
  if (!isRepoName(provider, repo)) throw malformed(source, `write it as ${FORM[provider]}, or paste its URL.`);
  return { provider, repo };
}

/** Gives nothing for a remote that is not known to be at GitHub or GitLab. */
export function addressOfRemote(remote: string, env: NodeJS.ProcessEnv = process.env): Address | undefined {
  const text = remote.trim().replace(SCP_REMOTE, 'ssh://$1/$2');
  if (!/^(?:https?|ssh|git|git\+ssh):\/\//i.test(text) || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  const host = (url.protocol.startsWith('http') ? url.host : url.hostname).toLowerCase().replace(OTHER_NAME, '');
  const provider = providerAt(host, env);
  const repo = repoIn(url.pathname);
  return provider && isRepoName(provider, repo) ? { provider, host, repo } : undefined;
}

/** Names the repository alone, in a way that needs no environment to be read back. */
export function sourceOf({ provider, host, repo }: Address): string {
  if (!host) return `${provider}:${repo}`;
  return `${host === PUBLIC_HOST[provider] ? '' : `${provider}:`}https://${host}/${repo}`;
}
