import { existsSync } from 'node:fs';
import { devNull, homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { redactText } from '../../logs/read/redact.ts';
import type { SearchPaths } from './search-paths.ts';

/** Where toolchains are, and how they reach their registries. No other variable gets in. */
const PASSED_ON =
  /^(?:PATH|LANG|LC_\w+|TZ|USER|LOGNAME|CC|CXX|SDKROOT|JAVA_HOME|MAVEN_OPTS|GO(?:ROOT|PROXY|SUMDB|NOSUMDB|FLAGS|TOOLCHAIN)|RUSTUP_\w+|PYENV_\w+|PYTHONPATH|PYTEST_\w+|RBENV_\w+|ASDF_\w+|NVM_DIR|VOLTA_HOME|DOTNET_ROOT|PIP_(?:INDEX_URL|EXTRA_INDEX_URL|NO_INDEX|FIND_LINKS|CERT)|UV_(?:DEFAULT_)?INDEX(?:_URL)?|npm_config_(?:registry|offline|cafile)|NPM_CONFIG_REGISTRY|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|\w+_CA_BUNDLE)$/;
const NAMES_A_REGISTRY = /^(?:GOPROXY|npm_config_registry|PIP_(?:EXTRA_)?INDEX_URL|UV_\w{0,40}INDEX\w*)$/i;
const NAMES_A_SECRET = /token|secret|key|pass|auth|credential/i;
const LEAST_SECRET_CHARS = 6;
/** Version managers look under HOME, which is replaced. */
const KEPT_AT_HOME = {
  RUSTUP_HOME: '.rustup',
  PYENV_ROOT: '.pyenv',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
};

const REGISTRIES =
  `registry.npmjs.org registry.yarnpkg.com pypi.org files.pythonhosted.org proxy.golang.org sum.golang.org
  crates.io *.crates.io repo.maven.apache.org repo1.maven.org *.gradle.org rubygems.org *.rubygems.org *.packagist.org
  api.nuget.org repo.hex.pm`.split(/\s+/);

export interface Places {
  worktree: string;
  home: string;
  temp: string;
}

/** The whole environment of a command. `passed` names more of the user's variables. */
export function environmentIn({ home, temp }: Places, passed: string[], from = process.env): Record<string, string> {
  const isSafe = (name: string, value: string): boolean =>
    PASSED_ON.test(name) && redactText(`${name}=${value}`) === `${name}=${value}`;
  const kept = Object.fromEntries(
    Object.entries(from).flatMap(([name, value = '']) =>
      passed.includes(name) || isSafe(name, value) ? [[name, value]] : [],
    ),
  );
  const managers = Object.entries(KEPT_AT_HOME)
    .map(([name, folder]) => [name, join(homedir(), folder)] as const)
    .filter(([, folder]) => existsSync(folder));
  const added = (name: string, flag: string): string => `${kept[name] ?? ''} ${flag}`.trim();
  return {
    ...Object.fromEntries(managers),
    ...kept,
    HOME: home,
    TMPDIR: temp,
    // The sandbox itself is started from this, so it names no folder that a command can write in.
    PATH: (kept.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter),
    CI: 'true',
    NO_COLOR: '1',
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    // With the system's folders closed to it, pip installs under HOME.
    PIP_BREAK_SYSTEM_PACKAGES: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    BUNDLE_PATH: join(home, '.local/bundle'),
    MAVEN_OPTS: added(
      'MAVEN_OPTS',
      `-Duser.home=${home} -Djava.io.tmpdir=${temp} -Daether.connector.http.useSystemProperties=true`,
    ),
    GRADLE_USER_HOME: join(home, '.gradle'),
    // A cached result, or bytecode from the same second, would stand in for a fresh run.
    GOFLAGS: added('GOFLAGS', '-count=1 -modcacherw'),
    PYTHONDONTWRITEBYTECODE: '1',
  };
}

/** What is added once inside: where a project's own tools are, and the places that CI gives every job. */
export const variablesInside = (
  { worktree, home, temp }: Places,
  env: Record<string, string>,
  first: SearchPaths,
): Record<string, string> => ({
  PATH: [
    ...first.PATH,
    join(home, '.local/bin'),
    env.PATH,
    'node_modules/.bin',
    join(worktree, 'node_modules/.bin'),
  ].join(delimiter),
  ...(first.PYTHONPATH.length > 0 && { PYTHONPATH: first.PYTHONPATH.concat(env.PYTHONPATH ?? []).join(delimiter) }),
  TMPDIR: temp,
  RUNNER_TEMP: temp,
  GITHUB_WORKSPACE: worktree,
  CI_PROJECT_DIR: worktree,
  ...Object.fromEntries(['ENV', 'OUTPUT', 'PATH', 'STEP_SUMMARY'].map((name) => [`GITHUB_${name}`, devNull])),
});

/** The values of the passed variables that are credentials. They may have a shape that redaction doesn't know. */
export const secretsIn = (env: Record<string, string>, passed: string[]): string[] =>
  passed
    .flatMap((name) => (NAMES_A_SECRET.test(name) ? (env[name] ?? []) : []))
    .filter((value) => value.length >= LEAST_SECRET_CHARS);

/** The public registries, and those that the environment names. */
export function registriesIn(env: Record<string, string>): string[] {
  const urls = Object.entries(env).flatMap(([name, value]) =>
    NAMES_A_REGISTRY.test(name) ? value.split(/[\s,|]+/) : [],
  );
  return [
    ...REGISTRIES,
    ...urls.flatMap((url) => (/^https?:/.test(url) && URL.canParse(url) ? new URL(url).host : [])),
  ];
}
