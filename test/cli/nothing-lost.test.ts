import { execFileSync, spawnSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliDecompressSync, constants } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { Cascade } from '../../src/decide/index.ts';
import { CLI, Project, start } from '../support/cli.ts';
import { CONTENTS } from '../support/contents.mjs';
import { fixture, folderWith } from '../support/files.ts';
import { ERROR } from '../support/incident.ts';
import { call, withModels } from '../support/model-server.ts';
import { emptyServers, POSTGRES } from '../support/servers.ts';

const FOLDERS = 'test/fixtures/folders';

/** A project whose data folder is the backup that a release made. */
function restored(release = '0.1.0') {
  const project = new Project();
  project.env.CULPRIT_DATA = folderWith();
  const input = brotliDecompressSync(readFileSync(join(FOLDERS, release, 'data.tar.br')), {
    params: { [constants.BROTLI_DECODER_PARAM_LARGE_WINDOW]: true },
  });
  execFileSync('tar', ['-xf', '-', '-C', project.env.CULPRIT_DATA], { input });
  return project;
}

const stampsOf = (folder) =>
  ['.', ...readdirSync(folder, { recursive: true })].map((name) => [name, lstatSync(join(folder, name)).ctimeMs]);

const storesIn = async (project, env) =>
  (await project.run(['doctor', '--json'], { env })).rows.find(({ check }) => check === 'stores');

describe('a data folder', () => {
  it.each(readdirSync(FOLDERS))(
    'of release %s shows what it showed then, and knows its issues again',
    async (release) => {
      const project = restored(release);
      for (const { args, rows } of JSON.parse(fixture(`folders/${release}/shown.json`)))
        expect(await project.json(...args)).toMatchObject(rows);
      const again = await project.triage([
        { id: 'merged', job: 'build', text: fixture('tools/gcc.b.log') },
        { id: 'resolved', job: 'lint', text: fixture('tools/eslint.a2.log') },
      ]);
      expect(again).toMatchObject({ merged: { verdict: 'repeat', issues: [2] }, resolved: { verdict: 'regression' } });
    },
  );

  it.each([
    ['a later format', '2 0\n', [['issues'], ['check', 'ls'], ['costs'], ['serve', '--port', 0]]],
    ['more migrations', '1 999\n', [['sql', 'SELECT 1']]],
    ['a mark that this release cannot read', '{"format": 2}', [['triage', '-']]],
  ])('with %s is refused untouched', async (_, mark, commands) => {
    const project = restored();
    const data = project.env.CULPRIT_DATA;
    writeFileSync(join(data, 'culprit-format'), mark);
    const before = stampsOf(data);
    for (const args of commands)
      expect(await project.run(args)).toMatchObject({ status: 1, stderr: expect.stringContaining('newer Culprit') });
    expect(stampsOf(data)).toEqual(before);
  });

  it('of a later format is refused by the library too', () => {
    expect(() => new Cascade({ data: folderWith({ 'culprit-format': '2\n' }) })).toThrow('newer Culprit');
  });

  it('opens with the empty file that a full disk leaves, and gets its finding after a kill in an investigation', async () => {
    const project = restored();
    writeFileSync(join(project.env.CULPRIT_DATA, 'clickhouse/data/culprit/log_lines/mutation_9.txt'), '');
    let killed;
    await withModels(project, {
      planner(body) {
        if (killed.child.kill('SIGKILL')) return undefined;
        const [{ title, job, line }] = JSON.parse(body.messages[0].content[0].text).symptoms;
        const evidence = [{ job, n: line, text: title }];
        return call(body, 'submit_finding', {
          cause: 'A typo',
          blame: 'unknown',
          suspects: [],
          evidence,
          fix: 'Mend it',
        });
      },
    });
    killed = start(['investigate', 2], { env: project.env });
    expect((await killed.done).status).toBeNull();
    expect(await project.json('investigate', 2)).toMatchObject([{ standing: 'verified', cause: 'A typo' }]);
  });

  const PRIVATE_MOUNTS = ['--map-root-user', '--mount'];
  const mayMount = spawnSync('unshare', [...PRIVATE_MOUNTS, 'true']).status === 0;

  // The engine asks for room at the folder's root, so this is a disk that fills once it has begun to write.
  it.runIf(mayMount)('says that its disk is full, and takes the job whole once there is room', () => {
    const project = restored();
    const culprit = `"${process.execPath}" "${CLI}" --json`;
    const script = `cd "$CULPRIT_DATA/clickhouse" && mv store kept && mkdir store && mount -t tmpfs -o size=9m tmpfs store
      cp -a kept/. store; cat /dev/zero > store/filler 2> /dev/null
      ${culprit} triage "$0" || { rm store/filler && ${culprit} triage "$0" && ${culprit} log new --from 5 --to 5; }`;
    const manifest = join(project.folder, project.manifest([{ id: 'new', output: ERROR }]));
    const { stdout, stderr } = spawnSync('unshare', [...PRIVATE_MOUNTS, 'sh', '-c', script, manifest], {
      env: { ...process.env, ...project.env },
      encoding: 'utf8',
    });
    expect(stderr).toMatch(/^culprit: The disk that holds .* is full/);
    expect(stdout.trim().split('\n').map(JSON.parse)).toMatchObject([{ verdict: 'new' }, { text: ERROR }]);
  });
});

it.runIf(POSTGRES)('servers are restored from their own backups, and halves of two are found out', async () => {
  const project = new Project();
  const [old, fresh] = [await emptyServers(), await emptyServers()];
  const databaseOf = (env) => new URL(env.CULPRIT_CLICKHOUSE_URL).pathname.slice(1);
  const clickhouse = async (body) => {
    const response = await fetch(new URL('/', old.CULPRIT_CLICKHOUSE_URL), { method: 'POST', body });
    expect(await response.text()).toMatch(/BACKUP_CREATED|RESTORED/);
  };
  Object.assign(project.env, old);
  await project.triage([{}, { id: 'first', output: ERROR }]);
  const contents = await project.json('sql', CONTENTS);

  const dump = execFileSync('pg_dump', ['--format=custom', old.CULPRIT_POSTGRES_URL]);
  const backup = `File('${databaseOf(old)}')`;
  await clickhouse(`BACKUP DATABASE ${databaseOf(old)} TO ${backup}`);
  execFileSync('pg_restore', ['--no-owner', '--single-transaction', '--dbname', fresh.CULPRIT_POSTGRES_URL], {
    input: dump,
  });
  await clickhouse(`RESTORE DATABASE ${databaseOf(old)} AS ${databaseOf(fresh)} FROM ${backup}`);

  Object.assign(project.env, fresh);
  expect(await project.json('sql', CONTENTS)).toEqual(contents);
  expect((await project.triage([{ id: 'next', output: ERROR }])).next).toMatchObject({ sameAs: 'first' });
  expect(await storesIn(project)).toMatchObject({ status: 'ok', message: expect.stringContaining('agree on 3 jobs') });
  expect(await storesIn(project, { CULPRIT_POSTGRES_URL: old.CULPRIT_POSTGRES_URL })).toMatchObject({
    status: 'problem',
    message: expect.stringContaining('Postgres has 2 jobs and ClickHouse 3'),
  });
});
