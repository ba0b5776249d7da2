// Puts an incident on disk, triaged, with its made-up packages where the sandbox's tools will find them.
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { clockAt, IMAGES, pythonIn, TOOLCHAINS, writeTree } from '../incidents/toolchains.mjs';
import { writeIncident } from '../incidents/write.mjs';

const CLI = resolve('dist/cli.js');
const IMAGE = 'ubuntu-22.04';

/** Only this program sees the incident's date. */
function underClock(root, name, path, clock) {
  const assignments = Object.entries(clock).map((pair) => pair.join('='));
  writeTree(root, { [`bin/${name}`]: `#!/bin/sh\nexec env ${assignments.join(' ')} ${path} "$@"\n` });
  chmodSync(join(root, 'bin', name), 0o755);
  return join(root, 'bin');
}

/** `setup` stands in for a registry. Without it, the job's own install step is used. */
const ENTER = {
  node: ({ root, clock }) => ({
    bin: underClock(root, 'node', process.execPath, clock),
    env: { npm_config_offline: 'true' },
    setup: `mkdir -p $TMPDIR/shop && cp -r ${root}/packages $TMPDIR && cp package*.json .npmrc $TMPDIR/shop && (cd $TMPDIR/shop && npm ci) && mv $TMPDIR/shop/node_modules .`,
  }),
  python({ root, clock }) {
    const { bin, pytest } = pythonIn(root, IMAGE);
    const index = { PIP_NO_INDEX: '1', PIP_FIND_LINKS: `${root}/packages` };
    return {
      bin: [underClock(root, 'python', `${bin}/python`, clock), bin],
      env: { ...index, PYTHONPATH: pytest, PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' },
    };
  },
  go({ root }) {
    const { bin, env } = TOOLCHAINS.go.enter({ root });
    return { bin, env: { ...env, GOCACHE: undefined } };
  },
  rust: (place) => ({
    ...TOOLCHAINS.rust.enter(place),
    setup: `mkdir -p $HOME/.cargo && cp ${place.root}/job/.cargo/config.toml $HOME/.cargo`,
  }),
  java: ({ root }) => ({
    bin: `${IMAGES[IMAGE].jdk}/bin`,
    env: { JAVA_HOME: IMAGES[IMAGE].jdk, MAVEN_OPTS: '-XX:TieredStopAtLevel=1' },
    setup: `mkdir -p $HOME/.m2/repository && cp -r ${root}/packages/org $HOME/.m2/repository`,
  }),
};

const roots = new Map();
process.on('exit', () => {
  for (const root of roots.values()) rmSync(root, { recursive: true, force: true });
});

function rootOf(project) {
  if (!roots.has(project)) {
    roots.set(project, mkdtempSync(join(tmpdir(), 'culprit-bench-')));
    for (const [id, source] of Object.entries(project.packages))
      TOOLCHAINS[project.language].publish(roots.get(project), ...id.split(/-(?=\d)/), source);
  }
  return roots.get(project);
}

export async function stage(incident) {
  const root = rootOf(incident.project);
  const folder = mkdtempSync(join(root, 'incident-'));
  const { manifest, checkout, truths } = writeIncident(incident, folder);
  const tools = ENTER[incident.language]({ root, clock: clockAt(incident.outside?.date ?? '2026-03-10') });
  const variables = Object.keys(tools.env).filter((name) => tools.env[name]);
  mkdirSync(join(folder, 'data'));
  const env = {
    ...process.env,
    ...tools.env,
    PATH: [tools.bin, process.env.PATH].flat().join(':'),
    CULPRIT_MODELS: '',
    CULPRIT_DATA: join(folder, 'data'),
    CULPRIT_CONFIG: join(folder, 'config.json'),
  };
  const configure = ({ models, caps } = {}) =>
    writeFileSync(env.CULPRIT_CONFIG, JSON.stringify({ models, fix: { variables, ...caps } }));
  const run = (script, args) =>
    new Promise((done, fail) =>
      execFile(
        process.execPath,
        [script, '--json', '--checkout', checkout].toSpliced(1, 0, ...args),
        { env },
        (_, stdout, stderr) => (stdout ? done(stdout.trim().split('\n').map(JSON.parse)) : fail(new Error(stderr))),
      ),
    );
  configure();
  const verdicts = await run(CLI, ['triage', manifest]);
  const issue = Math.max(...verdicts.find(({ id }) => id === truths[0].job).issues);
  return {
    folder,
    checkout,
    guilty: truths[0].commit,
    git: (...args) => execFileSync('git', args, { cwd: checkout, encoding: 'utf8' }),
    async fix({ program = CLI, ...settings } = {}) {
      configure(settings);
      return (await run(program, ['fix', String(issue), ...(tools.setup ? ['--setup', tools.setup] : [])]))[0];
    },
  };
}
