import { HIDDEN, shellLine } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import {
  cleans,
  does,
  harmless,
  ifDryRun,
  ifFlag,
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

const installsTool = does('network', 'system');

function compiles(run: Invocation): void {
  run.runsProject();
  run.writes(
    run.args.filter((_, at) => run.args[at - 1] === '-o'),
    { isCompiled: true },
  );
}

function goRun(run: Invocation): void {
  run.runsProject();
  if (run.parseLeading('-tags -ldflags').operands[0]?.includes('@')) run.does('network');
}

function maven(run: Invocation): void {
  for (const goal of run.parse('-pl -f -P -T -s -rf -D -p -x --tests --projects').operands)
    runNamedTask(run, goal === 'install' ? 'build' : goal);
}

const cargo = subcommands({
  'build b check c test t run r bench clippy fmt doc tree metadata nextest fix expand new init llvm-cov version remove package':
    runsProject,
  'add fetch update search audit deny outdated vendor info': network,
  'install uninstall': installsTool,
  'publish yank owner': ifDryRun(network, remoteWrite),
  clean: cleans,
});

export const BUILDERS: Table = {
  go: subcommands(
    {
      build: compiles,
      'test vet fmt generate tool fix work': runsProject,
      'doc list version help': harmless,
      run: goRun,
      env: ifFlag('-w -u', system),
      get: network,
      install: (run) => (run.args.some((arg) => arg.includes('@')) ? installsTool : runsProject)(run),
      mod: subcommands({ 'download tidy vendor': network }, { other: harmless }),
      clean: (run) => (run.args.includes('-modcache') ? run.does('deletes') : cleans(run)),
    },
    { valued: '-C' },
  ),
  cargo(run) {
    if (run.args[0]?.startsWith('+')) run.args.shift();
    cargo(run);
  },
  dotnet: subcommands({
    'build test run format new list publish pack sln': runsProject,
    'restore add': network,
    clean: cleans,
    nuget: subcommands({ 'push delete': remoteWrite }),
  }),
  'make gmake': ifFlag('-n --dry-run', runsProject, runsTasks('-C -f -I -o --directory --file')),
  'ninja rake sbt lein': runsTasks('-C -f -j'),
  'just task invoke mix rails django-admin bazel bazelisk swift flutter dart zig stack cabal meson': runsTasks(
    '-f -d',
    1,
  ),
  'mvn mvnw gradle gradlew': maven,
  'turbo nx lerna': subcommands({ 'run run-many': runsTasks('--filter -p') }, { other: runsTasks('--filter', 1) }),
  mise: subcommands(
    {
      'run r': runsTasks('', 1),
      'exec x': (run) => run.starts(run.args.includes('--') ? run.args.slice(run.args.indexOf('--') + 1) : [HIDDEN]),
      'ls list tasks current which where doctor version': harmless,
      'env activate': printsSetUp,
      'install i use upgrade': network,
    },
    { other: runsTasks('', 1) },
  ),
  cmake: (run) =>
    run.args[0] === '-E' ? run.starts(run.args.slice(1)) : ifFlag('--install', system, runsProject)(run),
  'gcc g++ cc c++ clang clang++ rustc swiftc gfortran': compiles,
  'nyc c8 dotenv': wraps('-r -e'),
  'playwright cypress pre-commit': subcommands({ 'install autoupdate': network }, { other: runsProject }),
  culprit: subcommands({
    'explain files check audit issues log sql costs': harmless,
    done(run) {
      const { operands } = run.parse('--task --base --timeout --checkout --data');
      run.runsProject();
      run.evaluates(operands.length === 1 ? (operands[0] as string) : shellLine(operands));
    },
    hook: subcommands({ log: harmless }, { other: system }),
  }),
  [`pytest py.test nosetests tox nox coverage jest vitest mocha ava karma jasmine rspec phpunit pest ctest bats gotestsum
    tsc tsgo vue-tsc eslint prettier biome oxlint stylelint knip ruff black isort flake8 pylint pyflakes pycodestyle mypy pyright
    autopep8 yapf bandit codespell rubocop phpstan gofmt gofumpt goimports golint golangci-lint staticcheck gopls dupl rustfmt
    shellcheck shfmt hadolint actionlint yamllint markdownlint ktlint swiftlint clang-format clang-tidy cppcheck
    ld as javac javap kotlinc protoc configure autoconf automake autoreconf pkg-config ctags esbuild
    vite webpack rollup babel swc tsup next nuxt astro tailwindcss sass postcss sphinx-build sphinx-apidoc sphinx-quickstart
    pyreverse doxygen hugo jekyll pdflatex xelatex latexmk msgfmt xgettext virtualenv cython xcodebuild`]: runsProject,
};
