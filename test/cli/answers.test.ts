import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { describe, expect, it } from 'vitest';
import { answerInMarkdown } from '../../src/app/answers/markdown.ts';
import { announcementOf } from '../../src/app/answers/slack.ts';
import { hashOf } from '../support/fake-repo.ts';
import { GitHubServer } from '../support/github-server.ts';
import { GitLabServer } from '../support/gitlab-server.ts';
import { fault, serve } from '../support/model-server.ts';
import { ago, projectAt } from '../support/service.ts';

const BROKEN = 'TypeError: taxRate is not a function';
const OWN = "error: 'total' is never used";
const FLAKE = 'Error: the socket hung up in cart.js';
const OUTAGE = 'npm error code E503\nnpm error 503 Service Unavailable - GET https://registry.example.com/left-pad';

describe.each([
  ['GitHub', GitHubServer],
  ['GitLab', GitLabServer],
])('answers at %s', (_, Server) => {
  it('are one comment on each open request, updated in place, and only if asked for', async () => {
    const { project, fake, repo } = await projectAt(Server);
    repo.run({ time: ago(9), jobs: [{}, { name: 'lint' }] });
    repo.run({ time: ago(8), jobs: [{ output: BROKEN }, { name: 'lint' }] });
    const [open, closed, green] = [{}, { isOpen: false }, {}].map((state) => repo.pullRequest(state));
    for (const pullRequest of [open, closed]) repo.run({ time: ago(5), pullRequest, jobs: [{ output: BROKEN }] });
    repo.run({ time: ago(5), pullRequest: green, jobs: [{}] });
    const writes = () => fake.calls.filter(({ method }) => method !== 'GET').length;
    const commented = async () => {
      await project.json('triage', repo.source, '--comment');
      return [open, closed, green].flatMap(({ comments }) => comments.map(({ body }) => body));
    };
    const push = (hours, jobs) =>
      repo.run({ time: ago(hours), pullRequest: Object.assign(open, { commit: hashOf(hours) }), jobs });

    await project.json('triage', repo.source);
    expect(writes()).toBe(0);
    expect(await commented()).toEqual([
      expect.stringMatching(/^<!-- culprit -->\n### Not your change\n.*\d │ TypeError: taxRate/s),
    ]);
    await commented();
    expect(writes()).toBe(1);
    push(4, [{ output: BROKEN }, { name: 'lint', output: OWN }]);
    expect(await commented()).toEqual([
      expect.stringMatching(/-->\n### Yours to fix\n.*never used.*Not your change: .*taxRate/s),
    ]);
    push(3, [{}]);
    expect(await commented()).toEqual([expect.stringContaining('### No failures')]);
  });

  it('re-run a known flake or an outage once, and nothing else', async () => {
    const { project, fake, repo } = await projectAt(Server);
    repo.run({ time: ago(9), jobs: [{ output: FLAKE }] }).retry([{}]);
    const on = (branch, jobs, hours = 1) => repo.run({ time: ago(hours), branch, jobs });
    const due = [on('flaky', [{ output: FLAKE }]), on('outage', [{ output: OUTAGE }])];
    on('mixed', [{ output: FLAKE }, { name: 'lint', output: OWN }]);
    on('running', [{ output: FLAKE }, { name: 'lint', status: 'running' }]);
    on('tried', [{ output: OUTAGE }]).retry([{ output: OUTAGE }]);
    on('old', [{ output: OUTAGE }], 50);
    on('overtaken', [{ output: OUTAGE }], 3);
    on('overtaken', [{}]);
    on('pushed-to', [{ output: OUTAGE }], 3);
    on('pushed-to', [{ status: 'running' }]);
    for (const _ of [1, 2]) await project.json('triage', repo.source, '--rerun');
    expect(fake.reruns.toSorted()).toEqual(due.map(({ id }) => String(id)));
  });
});

it('announces new issues and regressions, once, and none of one request or of long ago', async () => {
  const { project, repo } = await projectAt(GitHubServer);
  let isDown = true;
  const slack = await serve(() => (isDown ? fault(503) : {}));
  project.env.CULPRIT_SLACK_URL = `${slack.url}/secret-path`;
  const announced = async () => {
    slack.requests.length = 0;
    await project.json('triage', repo.source);
    return slack.requests.map(({ body }) => body.text.split('\n')[0]);
  };
  for (const hours of [100, 6])
    repo.run({ time: ago(hours), jobs: [{ name: 'docs', output: 'Error: no page named intro' }] });
  repo.run({ time: ago(80), pullRequest: 1, jobs: [{ name: 'lint', output: OWN }] });
  for (const hours of [5, 4]) repo.run({ time: ago(hours), jobs: [{ output: BROKEN }] });
  const failed = await project.run(['triage', repo.source]);
  expect([failed.status, failed.stderr.includes('503'), failed.stderr.includes('secret-path')]).toEqual([
    1,
    true,
    false,
  ]);
  isDown = false;
  expect(await announced()).toEqual([expect.stringMatching(/^\*New issue 3\*.*taxRate/)]);
  await project.json('issues', 'resolve', 3);
  repo.run({ time: ago(2), jobs: [{ output: BROKEN }, { name: 'lint', output: OWN }] });
  expect(await announced()).toEqual([
    expect.stringMatching(/^\*New issue 2/),
    expect.stringMatching(/^\*Regression 3/),
  ]);
  expect(await announced()).toEqual([]);
});

it('writes a step summary, and names the permission that a comment lacks', async () => {
  const { project, fake, repo } = await projectAt(GitHubServer);
  const run = repo.run({ pullRequest: 1, jobs: [{ output: OUTAGE }] });
  const env = { GITHUB_STEP_SUMMARY: join(project.folder, 'summary.md') };
  fake.denied.add('pull_requests:write');
  const url = `https://github.com/acme/web/actions/runs/${run.id}`;
  const { status, stderr } = await project.run(['triage', url, '--summary', '--comment'], { env });
  expect([status, stderr]).toEqual([1, expect.stringContaining('Pull requests: write')]);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toMatch(/### Not your change.*E503.*\/job\/\d+\)/s);
});

describe('quoted text', () => {
  const pieces = [
    '`',
    '```',
    '~~~',
    '\n',
    '\r',
    '\u2028',
    ' ',
    '@team',
    '#12',
    '/close',
    '::error::',
    '##[add-mask]',
    '<!--',
    '<img src=x>',
  ];
  const more = [
    '<!channel>',
    '](https://example.com)',
    '![a](b)',
    '\\',
    '|',
    '😀',
    '&lt;',
    'x'.repeat(300),
    '`'.repeat(300),
  ];
  const text = fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 12 }).map((parts) => parts.join(''));
  const causeOf = ([title, job, proof, cause, line]) => ({
    side: 'yours',
    issue: { id: 1, title, repo: job, firstSeen: 0, jobNames: [job], jobs: 1, blame: 'change' },
    finding: { standing: 'verified', cause, fix: cause, suspects: [{ commit: 'abcdef0', subject: proof }] },
    jobs: Array(9).fill({ job, blame: 'change', proof }),
    lines: Array(30).fill({ n: 0, text: line }),
  });
  const texts = fc.tuple(text, text, text, text, text);
  const render = (causes) => answerInMarkdown({ side: 'yours', causes, knockOns: 0 }, () => 'https://example.com/job');
  /** All of a page but the words in its code. */
  const frameOf = (markdown) =>
    new MarkdownIt({ html: true, linkify: true }).render(markdown).replace(/(<code[^>]*>)[^<]*/g, '$1');

  it('changes nothing of a comment but its code', () => {
    const plain = frameOf(render([causeOf(Array(5).fill('plain'))]));
    fc.assert(
      fc.property(texts, (given) => {
        const markdown = render([causeOf(given.map((each) => `${each}.`))]);
        expect(frameOf(markdown)).toBe(plain);
        expect(markdown).not.toMatch(/@\w|##\[|<!--|^\s*(?:\/|::)/m);
        expect(markdown.isWellFormed()).toBe(true);
      }),
    );
  });

  it('keeps a comment under the limit', () => {
    const markdown = render(Array(500).fill(causeOf(Array(5).fill('`'.repeat(100_000)))));
    expect(markdown.length).toBeLessThan(65_536);
    expect(markdown).toMatch(/Causes not shown: 49\d/);
  });

  it('mentions and links nothing in Slack', () => {
    fc.assert(
      fc.property(texts, (given) => {
        const { issue, finding } = causeOf(given);
        const message = announcementOf(issue, finding);
        expect(message).not.toMatch(/[<>]|@\w/);
        expect(message.replace(/`[^`\n]+`/g, '')).toBe(
          '*New issue 1* in : \nBlame: change. Jobs hit: 1, in .\nCause: \nSuspect: ',
        );
      }),
    );
  });
});
