import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readJsonFile } from '../../src/app/json-file.ts';
import { safeState } from '../../src/decide/state.ts';
import { wholeLines } from '../../src/logs/read/whole-lines.ts';
import { openArchive } from '../../src/sources/zip.ts';
import { culprit } from '../support/cli.ts';
import { folderWith, zipOf } from '../support/files.ts';
import { chunks, read } from '../support/logs.ts';

const MEBI = 2 ** 20;

it('takes a line at the limit, names one past it, and reads on', async () => {
  const logWith = (length) => `start\n${'ab '.repeat(length / 3).padEnd(length, 'c')}\nError: after the dump\n`;
  const cwd = folderWith({ 'at.log': logWith(16 * MEBI), 'past.log': logWith(16 * MEBI + 1) });
  const { rows, stderr, status } = await culprit(['explain', 'at.log', 'past.log', '--json'], { cwd });
  expect([status, stderr.split('\n')[0]]).toEqual([
    1,
    'culprit: past.log:2: the line is past the limit of 16 Mi characters, and was cut',
  ]);
  for (const row of rows) expect(row.lines).toContainEqual({ n: 3, text: 'Error: after the dump' });
  expect(rows).toHaveLength(2);
});

it('gives 50 million lines, and refuses the next', async () => {
  let count = 0;
  const reading = async () => {
    for await (const lines of wholeLines(chunks(Buffer.alloc(50_000_001, '\n')))) count += lines.length;
  };
  await expect(reading()).rejects.toThrow('limit of 50 million lines');
  expect(count).toBe(50_000_000);
});

it('refuses a state, and a JSON file, past its limit', async () => {
  expect(() => safeState('a'.repeat(4 * MEBI + 1))).toThrow('limit of 4 Mi characters');
  const file = join(folderWith({ 'config.json': '{}'.padEnd(MEBI + 1) }), 'config.json');
  await expect(readJsonFile(file, Object)).rejects.toThrow('limit of 1 MiB');
});

it('takes a log that is only a progress bar for one line', async () => {
  expect((await read('got 10% [#  ]\rgot 99% [###]\r')).texts).toEqual(['got 99% [###]']);
});

it('refuses an archive by what it declares, before it unpacks anything', async () => {
  const zip = () => zipOf({ a: 'a', b: 'b', c: 'c' });
  const crowded = await zip();
  crowded.writeUInt16LE(50_001, crowded.lastIndexOf('PK\x05\x06') + 10);
  await expect(openArchive('run.zip', crowded)).rejects.toThrow('limit of 50000 entries');
  const vast = await zip();
  for (let at = vast.indexOf('PK\x01\x02'); at >= 0; at = vast.indexOf('PK\x01\x02', at + 1))
    vast.writeUInt32LE(3 * 2 ** 30, at + 24);
  await expect(openArchive('run.zip', vast)).rejects.toThrow('limit of 8 GiB');
});
