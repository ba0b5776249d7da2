import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { VARIABLES } from '../../src/app/doctor/configuration.ts';
import { Project, start } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { GitHubServer } from '../support/github-server.ts';
import { fault, serve } from '../support/model-server.ts';
import { ago, projectAt } from '../support/service.ts';

const configOf = (settings) => join(folderWith({ 'config.json': JSON.stringify(settings) }), 'config.json');

async function doctor(project, env, ...repos) {
  const { rows, status, stdout, stderr } = await project.run(['doctor', ...repos, '--json'], { env });
  const said = (check) =>
    rows
      .filter((row) => row.check === check)
      .map((row) => `${row.status}: ${row.message}`)
      .join('\n');
  return { said, status, output: stdout + stderr };
}

it('finds a new machine sound, makes no folder, and calls nobody whom only a key names', async () => {
  const { project, fake } = await projectAt(GitHubServer);
  const { url, requests } = await serve(() => ({}));
  const env = { ANTHROPIC_API_KEY: 'k', ANTHROPIC_BASE_URL: url, HF_ENDPOINT: url, CULPRIT_CACHE: folderWith() };
  const { said, status } = await doctor(project, env);
  expect([status, said('stores')]).toEqual([0, 'ok: Both engines work, and are empty.']);
  expect(said('tokens')).toContain('GITHUB_TOKEN: set, and not tried');
  expect([requests, fake.calls, existsSync(project.env.CULPRIT_DATA)]).toEqual([[], [], false]);
});

it('asks what is named for lists only, and tells each fault with no secret in it', async () => {
  const { project, fake, repo } = await projectAt(GitHubServer);
  repo.run({ time: ago(1), jobs: [{}] });
  const good = await serve(() => ({ data: [{ id: 'claude-haiku-5-5-20261001' }] }));
  const locked = await serve(() => fault(401));
  const down = createServer((socket) => socket.destroy()).unref();
  await once(down.listen(0, '127.0.0.1'), 'listening');
  const server = `app:hunter2@127.0.0.1:${down.address().port}`;
  const models = {
    decider: 'typesafe/jev-latest',
    cheap: { model: 'anthropic/claude-haiku-5-5', baseUrl: good.url },
    mid: { model: 'openai/qwen', baseUrl: locked.url, keyVariable: 'QWEN_KEY' },
    frontier: { model: 'anthropic/claude-opus-5-6', baseUrl: good.url, keyVariable: 'UNSET_KEY' },
  };
  const env = {
    CULPRIT_CONFIG: configOf({ models }),
    QWEN_KEY: 'hunter2',
    CULPRIT_POSTGRES_URL: `postgres://${server}/db`,
    CULPRIT_CLICKHOUSE_URL: `http://${server}`,
    CULPRIT_RETENTION_DAYS: 'a month',
    CULPRIT_MODEL: 'anthropic',
    CULPRIT_EMBEDDING_MODEL: folderWith({ 'model.onnx': 'cut short' }),
  };
  const { said, status, output } = await doctor(project, env, repo.source, 'github:acme/gone');
  expect(status).toBe(1);
  expect(said('variables')).toMatch(/^problem: CULPRIT_RETENTION_DAYS must be.*\nNothing reads CULPRIT_MODEL\./);
  expect(said('stores')).toMatch(/^problem: .*CULPRIT_POSTGRES_URL.*\n.*CULPRIT_CLICKHOUSE_URL/);
  expect(said('decider model')).toMatch(/^problem: Pin the decider/);
  expect(said('cheap model')).toMatch(/^ok/);
  expect(said('mid model')).toMatch(/^problem: .* rejects the key/);
  expect(said('frontier model')).toMatch(/^problem: .*UNSET_KEY is not set/);
  expect(said('embedding model')).toMatch(/^problem: .* does not run/);
  expect(said('repository')).toMatch(/^ok: acme\/web.*\nproblem: .*acme\/gone/);
  expect(output).not.toContain('hunter2');
  expect(good.requests).toMatchObject([{ path: '/v1/models?limit=1000', body: undefined }]);
  expect(fake.calls.filter(({ method }) => method !== 'GET')).toEqual([]);
});

it('names a bad config file and a data folder that is a file', async () => {
  const config = configOf({ dayUSD: 5 });
  const { said } = await doctor(new Project(), { CULPRIT_CONFIG: config, CULPRIT_DATA: config });
  expect(said('configuration')).toMatch(/^problem: .*config\.json: .*dayUSD/);
  expect(said('data folder')).toMatch(/^problem: .* is no folder/);
});

it("finds hooks whose program has moved, and what a checkout's settings can't do", async () => {
  const project = new Project();
  const env = { CLAUDE_CONFIG_DIR: folderWith(), CODEX_HOME: folderWith() };
  for (const agent of ['claude', 'codex']) await project.run(['hook', 'install', agent, '--shadow'], { env });
  const file = join(env.CODEX_HOME, 'hooks.json');
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll(process.execPath, "'/old place/node'"));
  writeFileSync(join(project.folder, 'culprit.json'), '{"tset": "make", "commands": {"allow": ["ls"]}}');
  const { said } = await doctor(project, env);
  expect(said('claude hooks')).toMatch(/^ok/);
  expect(said('codex hooks')).toMatch(/^problem: .* \/old place\/node, which is gone.*hook install codex --shadow/);
  expect(said('configuration')).toMatch(/^warning: .*tset, commands\.allow/);
});

it('keeps its exit status when the reader has seen enough', async () => {
  const { child, done } = start(['doctor'], { env: { ...new Project().env, CULPRIT_RETENTION_DAYS: 'x' } });
  done.catch(() => {});
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([1, null]);
});

it('knows every variable that the source reads', () => {
  const files = readdirSync('src', { recursive: true }).filter((name) => name.endsWith('.ts'));
  const read = files.flatMap((name) => readFileSync(join('src', name), 'utf8').match(/\bCULPRIT_[A-Z_]+/g) ?? []);
  expect([...new Set(read)].sort()).toEqual(VARIABLES.toSorted());
});
