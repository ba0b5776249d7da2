import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressOfRemote, isRepoName, parseAddress, sourceOf } from '../../../src/sources/providers/address.ts';

const hub = { provider: 'github', host: 'github.com', repo: 'acme/web' };
const lab = { provider: 'gitlab', host: 'gitlab.com', repo: 'acme/shop/web' };

test.each([
  ['GitHub:acme/web.git/', { ...hub, host: undefined }],
  ['gitlab:acme/shop/web', { ...lab, host: undefined }],
  ['https://user:pass@www.github.com/acme/web/tree/main/src', hub],
  ['https://github.com/acme/web/actions/runs/12/attempts/2?pr=3#summary', { ...hub, run: '12' }],
  ['https://github.com/acme/web/actions/runs/12/job/34', { ...hub, run: '12' }],
  ['https://github.com/acme/web/runs/34', { ...hub, run: 'job-34' }],
  ['https://git.example:8443/acme/web/pull/5/files', { ...hub, host: 'git.example:8443', pullRequest: 5 }],
  ['https://gitlab.com/acme/shop/web/-/pipelines/12/failures', { ...lab, run: '12' }],
  ['https://gitlab.com/acme/shop/web/-/jobs/34', { ...lab, run: 'job-34' }],
  ['https://git.example/acme/shop/web/-/merge_requests/5/diffs', { ...lab, host: 'git.example', pullRequest: 5 }],
  ['gitlab:https://git.example/acme/shop/web', { ...lab, host: 'git.example' }],
  ['git@github.com:acme/web.git', hub],
  ...['build.log', 'C:\\logs\\github:x', './github:acme/web', 'github.com/acme/web', 'events:x', '-'].map((path) => [
    path,
    undefined,
  ]),
])('reads %s', (source, address) => {
  expect(parseAddress(source, {})).toEqual(address);
});

test.each([
  ['github:acme', 'write it as github:owner/repo'],
  ['github:acme/../user', 'write it as'],
  ['gitlab:a/b?c', 'write it as gitlab:group/project'],
  ['https://github.com/acme/web/pull/x', 'not the URL of'],
  ['https://me:hunter2@ci.example/a/b?key=hunter2', /^https:\/\/ci.example\/a\/b: not a known/],
])('refuses %s', (source, message) => {
  expect(() => parseAddress(source, {})).toThrow(message);
});

test.each([
  ['https://x-access-token:secret@github.com/acme/web.git', hub],
  ['ssh://git@ssh.github.com:443/acme/web.git', hub],
  ['git@GitLab.com:acme/shop/web.git', lab],
  ['ssh://git@git.example:2222/acme/shop/web', { ...lab, host: 'git.example' }],
  ...['git@other.example:acme/web.git', '/srv/git/web.git', 'C:/git/web', 'file:///acme/web'].map((remote) => [
    remote,
    undefined,
  ]),
])('reads the remote %s', (remote, address) => {
  expect(addressOfRemote(remote, { GITLAB_URL: 'https://git.example:8443' })).toEqual(address);
});

test('an address reads back from its source', () => {
  const part = fc.oneof(fc.stringMatching(/^\w[\w.-]{0,8}$/), fc.constantFrom('jobs', 'pull', 'pipelines', '12'));
  const host = fc.constantFrom(undefined, 'github.com', 'gitlab.com', 'git.example', 'gitlab.example:8443');
  fc.assert(
    fc.property(
      fc.constantFrom('github', 'gitlab'),
      host,
      fc.array(part, { minLength: 2, maxLength: 4 }),
      (provider, host, parts) => {
        const address = { provider, host, repo: parts.slice(0, provider === 'github' ? 2 : 4).join('/') };
        expect(parseAddress(sourceOf(address), {})).toEqual(address);
      },
    ),
    { numRuns: 2000 },
  );
});

test('any text gives a safe name, nothing, or a matter of setup', () => {
  const start = fc.constantFrom(
    '',
    'github:',
    'gitlab:a/',
    'https://',
    'https://github.com/a/',
    'git@gitlab.com:',
    'ssh://',
  );
  fc.assert(
    fc.property(start, fc.string({ unit: fc.constantFrom(...'ab/.%2e-?#@:\\ \n\0') }), (prefix, rest) => {
      let address;
      try {
        address = parseAddress(prefix + rest, {});
      } catch (error) {
        expect(error.trouble).toBe('setup');
      }
      for (const { provider, repo } of [address, addressOfRemote(prefix + rest, {})].filter(Boolean)) {
        expect(isRepoName(provider, repo)).toBe(true);
        expect(new URL(`https://example.com/repos/${repo}`).pathname).toBe(`/repos/${repo}`);
      }
    }),
    { numRuns: 2000 },
  );
});
