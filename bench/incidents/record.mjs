// Runs each incident's real tools, and saves what they print: node bench/incidents/record.mjs [PART OF A NAME]
// It needs Linux, the five toolchains (see toolchains.mjs), zip, jq, gettext, pkgconf, curl and libfaketime.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { INCIDENTS } from './catalogue.mjs';
import { planOf } from './plan.mjs';
import { saveRecording } from './recording.mjs';
import { clockAt, TOOLCHAINS, writeTree } from './toolchains.mjs';
import { commandsOf, imageOf } from './workflow.mjs';

/** A program is on the job's PATH only if the workflow installs its package. */
const PACKAGE_OF = { zip: 'zip', jq: 'jq', msgfmt: 'gettext', 'pkg-config': 'pkgconf' };
/** The name under which the loopback server appears in recordings. */
const HOST = 'files.example.com';
const RACE_TRIES = 25;

async function startHost(answer) {
  const server = createServer((request, response) =>
    answer === 'reset' ? request.socket.resetAndDestroy() : response.writeHead(answer).end(),
  );
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { server, address: `127.0.0.1:${server.address().port}` };
}

function systemPath(root, install) {
  const absent = Object.keys(PACKAGE_OF).filter((program) => !install.split(' ').includes(PACKAGE_OF[program]));
  const bin = join(root, ['bin', ...absent].join('-'));
  if (existsSync(bin)) return bin;
  mkdirSync(bin);
  for (const program of readdirSync('/usr/bin'))
    if (!absent.includes(program)) symlinkSync(`/usr/bin/${program}`, join(bin, program));
  return bin;
}

const neutral = (output, root, address) =>
  output
    .replaceAll(`${root}/job`, '/home/runner')
    .replaceAll(root, '/home/runner')
    .replaceAll(homedir(), '/home/runner')
    .replaceAll(`http://${address}`, `https://${HOST}`)
    .replaceAll(address, HOST)
    .replace(/([^\n])$/, '$1\n');

async function runJob(root, { name, language }, { tree, world }) {
  const folder = `${root}/job/work/${name}/${name}`;
  rmSync(`${root}/job`, { recursive: true, force: true });
  writeTree(folder, tree);
  const { server, address } = await startHost(world.host);
  const failingHost = world.host === 200 ? undefined : `http://${address}`;
  const clock = clockAt(world.date);
  const tools = TOOLCHAINS[language].enter({ root, folder, image: imageOf(tree, world), failingHost, clock });
  const [install, ...commands] = commandsOf(tree);
  const PATH = [tools.bin ?? [], systemPath(root, install)].flat().join(':');
  const env = { PATH, HOME: `${root}/job`, LANG: 'C.UTF-8', TZ: 'UTC', CI: 'true', ...tools.env };
  const steps = [];
  for (const command of commands) {
    const script = `exec 2>&1; ${command.replace(`https://${HOST}`, `http://${address}`)}`;
    const shell = spawn('/bin/bash', ['-ec', script], { cwd: folder, env, stdio: ['ignore', 'pipe', 'inherit'] });
    const [output, [status]] = await Promise.all([text(shell.stdout), once(shell, 'close')]);
    steps.push({ command, status, output: neutral(output, root, address) });
    if (status !== 0) break;
  }
  server.close();
  return steps;
}

/** Throws unless the job ends as the plan says. A race is run until it does. */
async function record(root, incident, name, state) {
  let steps;
  for (let tries = incident.kind === 'race' ? RACE_TRIES : 1; tries > 0; tries--) {
    steps = await runJob(root, incident.project, state);
    if ((steps.at(-1).status === 0) === state.passes) return steps;
  }
  throw new Error(`${incident.name}: "${name}" should ${state.passes ? 'pass' : 'fail'}\n${steps.at(-1).output}`);
}

const chosen = INCIDENTS.filter(({ name }) => name.includes(process.argv[2] ?? ''));
for (const project of new Set(chosen.map((incident) => incident.project))) {
  const root = mkdtempSync(join(tmpdir(), 'culprit-record-'));
  const seen = new Map();
  for (const [id, source] of Object.entries(project.packages))
    TOOLCHAINS[project.language].publish(root, ...id.split(/-(?=\d)/), source);
  for (const incident of chosen.filter((other) => other.project === project)) {
    try {
      for (const [name, state] of Object.entries(planOf(incident).states)) {
        const key = JSON.stringify(state);
        if (!seen.has(key)) seen.set(key, await record(root, incident, name, state));
        saveRecording(incident, name, seen.get(key));
      }
      console.log(incident.name);
    } catch (error) {
      console.error(error.message);
      process.exitCode = 1;
    }
  }
  rmSync(root, { recursive: true });
}
