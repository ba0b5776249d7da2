import { shellLine } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import {
  does,
  harmless,
  ifFlag,
  network,
  remoteWrite,
  runsProject,
  subcommands,
  system,
  type Table,
  unknown,
} from './table.ts';

const removes = does('deletes', 'system');
const READS = 'ps ls list images logs inspect version info stats top history port diff events config df show';

function execute(run: Invocation): void {
  const [, ...argv] = run.parseLeading('-e --env -u --user -w --workdir').operands;
  const kinds = run.effectsElsewhere(shellLine(argv));
  for (const kind of kinds) run.note(kind === 'remote-write' ? 'system' : kind);
  run.runsProject();
}

/** What runs inside is not seen, so it is unknown at best. */
function start(run: Invocation): void {
  run.does('network');
  const reachesHost = run.args.some((arg) =>
    /^--(?:privileged|pid=host|cap-add)|docker\.sock|^(?:--volume=)?\/(?:etc|usr|var|root|home)?:/.test(arg),
  );
  run.note(reachesHost ? 'system' : 'unknown');
}

const compose = subcommands(
  {
    [READS]: harmless,
    'pull build': network,
    push: remoteWrite,
    exec: execute,
    'up run start restart': start,
    rm: removes,
    down: ifFlag('-v --volumes --rmi', removes, unknown),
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
      'run create': start,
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
