import type { Invocation, Rule } from '../invocation.ts';
import { INTERPRETERS } from './interpreters.ts';
import {
  cleans,
  does,
  harmless,
  ifDryRun,
  ifFlag,
  lookUp,
  network,
  printsSetUp,
  remoteWrite,
  runsProject,
  subcommands,
  system,
  type Table,
  wraps,
} from './table.ts';
import { runNamedTask, runsTasks } from './tasks.ts';

const installsHere = does('network', 'system');
const installs = ifFlag('-g --global --user --system --break-system-packages', installsHere, network);
const uninstalls = ifFlag('-g --global --user --system', system, cleans);
const publishes = ifDryRun(network, remoteWrite);
const configures = subcommands({ 'get list ls debug': harmless }, { other: system });

function fetchAndRun(run: Invocation): void {
  const given = run.parseLeading('-p --package -c --call --from --with --python');
  const [name = '', ...args] = given.operands;
  run.runsProject();
  if (given.has('-y --yes') || /.@/.test(name) || run.name === 'uvx') run.does('network');
  if (given.has('-c --call')) run.evaluates(given.value('-c --call') ?? '');
  else run.starts([name.replace(/(?<=.)@.*/, ''), ...args]);
}

/** `yarn jest` runs a script of that name, or else the program. */
function scriptOrProgram(run: Invocation): void {
  const [name = '', ...args] = run.parseLeading(NODE_FLAGS).operands;
  if (/\.[cm]?[jt]sx?$/.test(name)) lookUp(INTERPRETERS, 'node')?.(run);
  else if (/^(?:jest|vitest|mocha|playwright|biome|prisma|rimraf|vite|next|turbo|tsx)$/.test(name))
    run.starts([name, ...args]);
  else runNamedTask(run, name);
}

const NODE_FLAGS = '--prefix -C --dir --cwd -w --workspace --filter -F';

const nodePackages: Rule = subcommands(
  {
    'install i add ci update up upgrade dedupe create init': installs,
    'uninstall remove rm un prune': uninstalls,
    'view info show search outdated audit ping whoami': network,
    'publish unpublish deprecate dist-tag owner access token': publishes,
    'login logout adduser link global': system,
    'ls list why explain root bin prefix help pkg doctor fund pm': harmless,
    'test t start pack version rebuild': runsProject,
    'run run-script': scriptOrProgram,
    'exec x dlx': fetchAndRun,
    'config get set': configures,
    'cache store': subcommands({ 'clean clear prune': does('deletes') }, { other: harmless }),
    workspace(run) {
      run.starts([run.name, ...run.args.slice(1)]);
    },
  },
  {
    valued: NODE_FLAGS,
    other: scriptOrProgram,
    bare: (run) => run.name === 'yarn' && run.args.length === 0 && network(run),
  },
);

const pip = subcommands({
  'install download wheel sync compile index search': installs,
  uninstall: system,
  'list show freeze check inspect debug help tree': harmless,
  config: configures,
  cache: subcommands({ 'purge remove': does('deletes') }, { other: harmless }),
});

const systemPackages = subcommands(
  {
    'list show info search policy depends rdepends deps outdated doctor config leaves madison provides --prefix':
      harmless,
    shellenv: printsSetUp,
    'install add reinstall update upgrade dist-upgrade full-upgrade tap refresh': installsHere,
  },
  { valued: '-o -t', other: system },
);

export const PACKAGES: Table = {
  'npm pnpm yarn': nodePackages,
  bun: (run) =>
    (/^(?:-[ep]|--eval|--print)$/.test(run.args[0] ?? '') ? lookUp(INTERPRETERS, 'node') : nodePackages)?.(run),
  'npx bunx pnpx uvx': fetchAndRun,
  pip,
  'uv poetry pipenv pdm hatch rye pixi': subcommands(
    {
      run: wraps('--with --python -p --extra --group --project --directory --package --env-file'),
      'add install sync lock update': installs,
      remove: uninstalls,
      pip,
      publish: publishes,
      'tool python self': subcommands({ run: fetchAndRun, 'list find dir': harmless }, { other: installsHere }),
      'venv build init check show tree version export env test fmt': runsProject,
    },
    { valued: '--directory --project -C' },
  ),
  pipx: subcommands({ run: fetchAndRun, list: harmless }, { other: installsHere }),
  twine: subcommands({ upload: remoteWrite, check: harmless }),
  'conda mamba micromamba': subcommands({
    run: wraps('-n --name -p --prefix'),
    'list info activate deactivate': harmless,
    'shell shell.bash shell.zsh': printsSetUp,
    search: network,
    'install create update': installsHere,
    'remove uninstall clean': does('deletes', 'system'),
    env: subcommands({ 'list export': harmless }, { other: system }),
  }),
  'bundle composer': subcommands(
    {
      exec: wraps(),
      'install update add require outdated audit': network,
      'list show info check validate dump-autoload': harmless,
    },
    { other: runsTasks('', 1), bare: network },
  ),
  gem: subcommands({
    'list env which contents build': harmless,
    'install update': installsHere,
    'uninstall cleanup': system,
    'push yank': remoteWrite,
  }),
  'apt apt-get aptitude yum dnf zypper apk brew port snap flatpak choco winget': systemPackages,
  'apt-cache dpkg-query': harmless,
  dpkg: ifFlag('-l -L -s -S -c -I --list --status --get-selections --print-architecture', harmless, system),
  'rpm pacman': ifFlag('-q -Q', harmless, system),
  'rustup nvm pyenv rbenv asdf fnm volta sdk corepack': subcommands({
    'show list ls current which version versions use shell local root prefix': harmless,
    'init env': printsSetUp,
    'install update toolchain target component': installsHere,
    'uninstall default global enable self': system,
  }),
};
