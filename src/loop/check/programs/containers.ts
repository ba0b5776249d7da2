import { shellLine } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import { does, harmless, ifFlag, network, remoteWrite, runsProject, subcommands, system, type Table } from './table.ts';

const removes = does('deletes', 'system');
const READS = 'ps ls list images logs inspect version info stats top history port diff events config df show';

function execute(run: Invocation): void {
  const [, ...argv] = run.parseLeading('-e --env -u --user -w --workdir').operands;
  const kinds = run.effectsElsewhere(shellLine(argv));
  for (const kind of kinds) run.note(kind === 'remote-write' ? 'system' : kind);
  run.runsProject();
}

const compose = subcommands(
  {
    [READS]: harmless,
    'pull build': network,
    push: remoteWrite,
    exec: execute,
    rm: removes,
    down: ifFlag('-v --volumes --rmi', removes, system),
  },
  { valued: '-f --file -p --project-name --profile --env-file', other: system },
);

function docker(run: Invocation): void {
  subcommands(
    {
      [READS]: harmless,
      'pull search': network,
      build: ifFlag('--push', remoteWrite, network),
      push: remoteWrite,
      'tag save': runsProject,
      exec: execute,
      'rm rmi prune remove': removes,
      compose,
      'container image volume network system builder buildx context': docker,
    },
    { valued: '-H --host --context', other: system },
  )(run);
}

export const CONTAINERS: Table = { 'docker podman nerdctl': docker, 'docker-compose podman-compose': compose };
