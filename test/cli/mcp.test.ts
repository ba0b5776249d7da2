import { once } from 'node:events';
import { request } from 'node:http';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { CLI, start } from '../support/cli.ts';
import { brokenProject, ERROR, ERROR_LINE, WARNING, WARNING_LINE } from '../support/incident.ts';

let incident;
const client = new Client({ name: 'test', version: '1' });

async function use(name, input = {}) {
  const { content, isError } = await client.callTool({ name, arguments: { repo: 'acme/shop', ...input } });
  return `${isError ? 'Error: ' : ''}${content[0].text}`;
}

beforeAll(async () => {
  incident = await brokenProject();
  const { folder, env } = incident.project;
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'mcp'],
      cwd: folder,
      env: { ...process.env, ...env },
    }),
  );
});
afterAll(() => client.close());

describe('culprit mcp', () => {
  it('says why a branch is red, and lists and shows issues', async () => {
    expect(JSON.parse(await use('why_red', { branch: 'main' }))).toMatchObject({
      failed: [{ id: 'f2', issues: [1] }],
      findings: [{ suspects: [{ subject: 'Tidy' }] }],
    });
    expect(await use('why_red', { pullRequest: 9 })).toContain('nothing is known');
    expect(await use('why_red', { branch: 'main', repo: undefined })).toContain('acme/shop, zeta/other');
    expect(JSON.parse(await use('list_issues'))).toMatchObject({ issues: [{ id: 1, title: ERROR }] });
    expect(JSON.parse(await use('show_issue', { issue: 1 })).verdicts).toHaveLength(2);
  });

  it('reads logs, history and code', async () => {
    expect(await use('search_log', { job: 'f1', pattern: 'typeerror|nothing' })).toBe(`${ERROR_LINE} ${ERROR}`);
    expect(await use('search_log', { job: 'f1', pattern: '(' })).toContain('not a regular expression');
    expect(await use('read_log', { job: 'f1', from: WARNING_LINE, to: ERROR_LINE })).toBe(`5 ${WARNING}\n6 ${ERROR}`);
    expect(await use('git_log', { from: incident.commits.good, path: 'tax.js' })).toMatch(/^\w+ [\d-]+ Tidy\n+tax.js$/);
    expect(await use('git_blame', { path: 'tax.js', from: 1, to: 1 })).toContain(incident.commits.guilty.slice(0, 7));
    expect(await use('search_code', { text: 'taxRate' })).toBe('tax.js:1:export const taxRate = 1;');
    expect(await use('read_file', { path: 'README.md' })).toBe('1 DB_PASSWORD=[REDACTED]');
  });

  it.each([
    ['read_file', { path: '.env' }],
    ['read_file', { path: 'link' }],
    ['read_file', { path: '../outside' }],
    ['search_code', { text: '-words' }],
    ['git_diff', { to: '--no-index', from: '.env' }],
    ['git_diff', { to: 'a\0' }],
    ['git_blame', { path: '.env', from: 1, to: 1 }],
    ['read_log', { job: 'z1', from: 1, to: 9 }],
    ['sql', { query: 'SELECT text FROM culprit.log_lines l WHERE text IN (SELECT text FROM log_lines)' }],
    ['sql', { query: "SELECT count() FROM log_lines WHERE toInt8(if(text LIKE '%foreign%', text, '1')) = 1" }],
  ])('%s %j shows nothing ignored, outside or foreign', async (name, input) => {
    expect(await use(name, input)).not.toMatch(/ignored-words|outside-words|foreign-words/);
  });

  it('rejects every invented quote, unknown commit and always-present warning', async () => {
    const { claim, commits } = incident;
    const quote = (job, n, text) => ({ evidence: [...claim.evidence, { job, n, text }] });
    const planted = fc.oneof(
      fc.stringMatching(/^[a-z]{8,20}$/).map((text) => [quote('f1', ERROR_LINE, `${ERROR} ${text}`), 'does not say']),
      fc
        .integer({ min: 0, max: 50 })
        .filter((n) => n !== ERROR_LINE)
        .map((n) => [quote('f1', n, ERROR), 'does not say']),
      fc
        .stringMatching(/^[0-9a-f]{12,40}$/)
        .map((commit) => [{ suspects: [{ commit, why: 'so' }] }, 'there is no commit']),
      fc
        .tuple(fc.constantFrom('f1', 'f2', 'p3'), fc.nat(30))
        .map(([job, from]) => [quote(job, WARNING_LINE, WARNING.slice(from)), 'no evidence']),
      fc.constantFrom(
        [quote('z1', 5, 'foreign-words'), 'no job'],
        [{ suspects: [{ commit: commits.later, why: 'so' }] }, 'not in the code that first failed'],
        [{ suspects: [{ commit: commits.good, why: 'so' }] }, 'passed with commit'],
        [{ evidence: [{ job: 'f1', n: ERROR_LINE + 2, text: 'exit code 1' }] }, 'beyond its exit code'],
        [{ sameAsIssue: 2 }, 'has no issue 2'],
        [{ evidence: [] }, 'no line is quoted'],
        [{ blame: 'flaky' }, 'no job passed'],
      ),
    );
    await fc.assert(
      fc.asyncProperty(planted, async ([change, fault]) => {
        expect(await use('submit_finding', { issue: 1, ...claim, ...change })).toMatch(
          new RegExp(`^Error: Rejected: .*${fault}`),
        );
      }),
      { numRuns: 50 },
    );
  });

  it('keeps a verified finding, and lets go of the data folder', async () => {
    const evidence = [...incident.claim.evidence, { job: 'p3', n: 6, text: 'all 12 checks ran' }];
    expect(await use('submit_finding', { issue: 1, ...incident.claim, evidence })).toContain('Verified');
    expect(await incident.project.json('investigate', 1)).toMatchObject([
      { standing: 'verified', by: 'mcp', fix: incident.claim.fix },
    ]);
    expect(await use('list_issues')).toContain(ERROR);
  });
});

describe('culprit serve', () => {
  it('has the same tools over HTTP, for this machine alone', async () => {
    const { folder, env } = incident.project;
    const { child, done } = start(['serve', '--port', 0, '--json'], { cwd: folder, env });
    const { url } = JSON.parse((await once(child.stdout, 'data'))[0]);
    const statusWith = async (headers) =>
      (await once(request(`${url}/healthz`, { headers }).end(), 'response'))[0].resume().statusCode;
    const remote = new Client({ name: 'test', version: '1' });
    try {
      expect([
        await statusWith({}),
        await statusWith({ host: 'example.com' }),
        await statusWith({ origin: 'https://example.com' }),
      ]).toEqual([200, 403, 403]);
      await remote.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`)));
      expect((await remote.listTools()).tools).toEqual((await client.listTools()).tools);
      expect((await remote.callTool({ name: 'list_issues', arguments: {} })).content[0].text).toContain(ERROR);
    } finally {
      await remote.close();
      child.kill();
    }
    expect((await done).status).toBe(0);
  });
});
