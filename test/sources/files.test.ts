import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { readSource } from '../../src/sources/files.ts';
import { Problem } from '../../src/sources/problem.ts';
import { readJob } from '../../src/sources/read-job.ts';
import { fixture, folderWith, utf16, zipOf } from '../support/files.ts';
import { githubLog } from '../support/logs.ts';

async function readAll(folder, name = '') {
  const result = { jobs: [], problems: [], texts: [] };
  const sink = { addLine: ({ text }) => result.texts.push(text), addTest() {}, endJob: () => 0 };
  for await (const item of readSource(join(folder, name))) {
    const { jobs, problems } =
      'log' in item ? await readJob(item, sink) : { jobs: [], problems: item instanceof Problem ? [item] : [] };
    result.jobs.push(...jobs.map(({ job }) => job));
    result.problems.push(...problems.map((problem) => String(problem).replaceAll(`${folder}/`, '')));
  }
  return result;
}

const failed = githubLog('error: no rates');
const row = (changes) =>
  JSON.stringify({ repo: 'acme/shop', job: 'test', status: 'failed', time: '2026-03-02', ...changes });

describe('sources', () => {
  it('reads a folder of logs, gzip and reports', async () => {
    const { jobs, problems } = await readAll(
      folderWith({
        'build-812.log': failed,
        'old/lint.log.gz': gzipSync(githubLog('fine', { exit: 0 })),
        'unit.xml': fixture('tools/vitest.a1.xml'),
        'screenshot.png': 'no log',
        '.git/HEAD': 'ref: refs/heads/main',
      }),
    );
    expect(problems).toEqual([]);
    expect(jobs.map(({ name, status }) => `${name} ${status}`)).toEqual(['build failed', 'lint passed', 'unit failed']);
  });

  it('reads each job of a run archive once, and from its steps only if it has no whole log', async () => {
    const archive = await zipOf({
      '0_build.txt': failed,
      'build/1_Set up job.txt': failed,
      'build/2_Run make.txt': failed,
      'build/system.txt': 'Waiting for a runner',
      'lint/1_Set up job.txt': '2026-03-02T10:00:00.0000000Z ready\n',
      'lint/2_Check style.txt': '2026-03-02T10:00:01.0000000Z ##[error]bad style\n',
    });
    const { jobs, texts } = await readAll(folderWith({ 'run.zip': archive }), 'run.zip');
    expect(jobs.map(({ name, status }) => `${name} ${status}`)).toEqual(['build failed', 'lint failed']);
    expect(jobs[0].run).toBe(jobs[1].run);
    expect(texts.filter((text) => text === 'error: no rates')).toHaveLength(1);
  });

  it('knows a log again after it has moved', async () => {
    const [here, there] = await Promise.all([1, 2].map(() => readAll(folderWith({ 'a.log': failed }))));
    expect(there.jobs[0].id).toBe(here.jobs[0].id);
  });

  it('reads a manifest from Windows, and the logs that it names only once', async () => {
    const manifest = utf16(`\r\n${row({ id: 'a', log: 'logs\\a.log' })}\r\n\r\n`);
    const { jobs, problems } = await readAll(folderWith({ 'jobs.jsonl': manifest, 'logs/a.log': failed }));
    expect(problems).toEqual([]);
    expect(jobs).toMatchObject([{ id: 'a', log: 'whole' }]);
  });
});

describe('bad input', () => {
  it('fails alone, by file and row', async () => {
    const rows = [row({ id: 'a', log: 'a.log' }), '{"id": "b", ', row({ id: 'c', log: 'gone.log' })];
    const folder = folderWith({
      'jobs.jsonl': rows.join('\n'),
      'a.log': failed,
      'empty.log': '',
      'x.xml': '<testsuite>\n<a></b>',
    });
    const { jobs, problems } = await readAll(folder);
    expect(jobs).toMatchObject([{ id: 'a' }, { id: 'c', log: 'unreadable' }]);
    expect(problems).toEqual([
      'jobs.jsonl:2: not valid JSON: the row ends early',
      'gone.log: no such file',
      'empty.log: the log is empty',
      'x.xml:2: malformed XML: unexpected close tag',
    ]);
  });

  it('keeps what a cut gzip file still holds', async () => {
    const packed = gzipSync(Array.from({ length: 5000 }, (_, index) => `line ${index * 7919}\n`).join(''));
    const { jobs, problems, texts } = await readAll(folderWith({ 'a.log.gz': packed.subarray(0, packed.length / 2) }));
    expect(problems).toEqual([expect.stringMatching(/^a\.log\.gz: .*cut short/)]);
    expect(jobs).toMatchObject([{ log: 'cut-short' }]);
    expect(texts.length).toBeGreaterThan(2000);
  });

  it('names an archive that is cut short', async () => {
    const archive = (await zipOf({ 'a.log': failed })).subarray(0, 100);
    expect((await readAll(folderWith({ 'run.zip': archive }))).problems).toEqual(['run.zip: the archive is cut short']);
  });

  it('refuses what unpacks past the limit, and reads the rest', async () => {
    const bomb = Buffer.alloc(80 * 2 ** 20, 'a');
    const folder = folderWith({
      'a.zip': await zipOf({ 'bomb.log': bomb, 'fine.log': failed }),
      'b.gz': gzipSync(bomb),
    });
    const { jobs, problems } = await readAll(folder);
    expect(problems).toEqual([
      expect.stringMatching(/^a\.zip\/bomb\.log: .*800 times/),
      expect.stringMatching(/^b\.gz: .*800 times/),
    ]);
    expect(jobs[0]).toMatchObject({ name: 'fine', log: 'whole' });
  });

  it('refuses a file past the size limit without reading it', async () => {
    const folder = folderWith({ 'huge.log': '' });
    truncateSync(join(folder, 'huge.log'), 3 * 2 ** 30);
    expect((await readAll(folder)).problems).toEqual(['huge.log: larger than the limit of 2 GiB for one file']);
  });
});
