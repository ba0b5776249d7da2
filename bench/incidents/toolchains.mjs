// For each language: how to publish a project's made-up packages locally, and the environment that finds them.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

/** What the two runner images stand for. */
export const IMAGES = {
  'ubuntu-22.04': { python: '3.11.7', jdk: '/usr/lib/jvm/java-17-openjdk-amd64' },
  'ubuntu-24.04': { python: '3.12.1', jdk: '/usr/lib/jvm/temurin-25-jdk-amd64' },
};

export function writeTree(folder, tree) {
  for (const [path, text] of Object.entries(tree)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function zip(archive, tree) {
  const staging = `${archive}.d`;
  writeTree(staging, tree);
  execFileSync('zip', ['-qrD', archive, '.'], { cwd: staging });
  rmSync(staging, { recursive: true });
}

export function pythonIn(root, image) {
  const bin = `${homedir()}/.pyenv/versions/${IMAGES[image].python}/bin`;
  const pytest = `${root}/tools/site-packages`;
  if (!existsSync(pytest))
    execFileSync(`${bin}/pip`, ['install', '-q', '--target', pytest, 'pytest'], { stdio: 'pipe' });
  return { bin, pytest };
}

/** The variables that make a program see this date. */
export function clockAt(date) {
  const library = process.env.LIBFAKETIME ?? '/usr/lib/x86_64-linux-gnu/faketime/libfaketimeMT.so.1';
  if (!existsSync(library)) throw new Error(`${library} is missing. Install libfaketime, or set LIBFAKETIME.`);
  const seconds = Math.round((Date.parse(`${date}T00:02Z`) - Date.now()) / 1000);
  return { LD_PRELOAD: library, FAKETIME: seconds < 0 ? String(seconds) : `+${seconds}`, NO_FAKE_STAT: '1' };
}

/** `root` holds `packages`, `tools` and the `job` folder, which is emptied before each run. `clock` fakes the date. */
export const TOOLCHAINS = {
  node: {
    publish: (root, name, version, source) =>
      writeTree(`${root}/packages/${name}-${version}`, {
        'package.json': JSON.stringify({ name, version }),
        'index.js': source,
      }),
    enter({ root, clock }) {
      execFileSync('cp', ['-r', `${root}/packages`, `${root}/job/work/shop/packages`]);
      return { env: { ...clock, npm_config_offline: 'true', npm_config_update_notifier: 'false' } };
    },
  },

  python: {
    publish: (root, name, version, source) =>
      zip(`${root}/packages/${name}-${version}-py3-none-any.whl`, {
        [`${name}.py`]: source,
        [`${name}-${version}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
        [`${name}-${version}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${name}-${version}.dist-info/RECORD`]: '',
      }),
    enter({ root, image, failingHost, clock }) {
      const { bin, pytest } = pythonIn(root, image);
      const target = `${root}/job/site-packages`;
      const index = failingHost
        ? { PIP_INDEX_URL: `${failingHost}/simple`, PIP_RETRIES: '2' }
        : { PIP_NO_INDEX: '1', PIP_FIND_LINKS: `${root}/packages` };
      const quiet = {
        PIP_DISABLE_PIP_VERSION_CHECK: '1',
        PIP_ROOT_USER_ACTION: 'ignore',
        PIP_CONFIG_FILE: '/dev/null',
      };
      const paths = { PIP_TARGET: target, PYTHONPATH: `${target}:${pytest}` };
      return { bin, env: { ...clock, ...index, ...quiet, ...paths, PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' } };
    },
  },

  go: {
    publish(root, name, version, source) {
      const [at, mod] = [`${root}/packages/example.com/${name}/@v`, `module example.com/${name}\n\ngo 1.22\n`];
      const inside = `example.com/${name}@v${version}`;
      writeTree(at, { [`v${version}.mod`]: mod, [`v${version}.info`]: JSON.stringify({ Version: `v${version}` }) });
      zip(`${at}/v${version}.zip`, { [`${inside}/go.mod`]: mod, [`${inside}/${name}.go`]: source });
    },
    enter: ({ root, failingHost }) => ({
      bin: '/usr/local/go/bin',
      env: {
        GOPROXY: failingHost ?? `file://${root}/packages`,
        GOSUMDB: 'off',
        GOTOOLCHAIN: 'local',
        GOFLAGS: '-mod=mod -modcacherw -count=1',
        GOCACHE: `${root}/tools/cache`,
      },
    }),
  },

  rust: {
    publish: (root, name, version, source) =>
      writeTree(`${root}/packages/${name}-${version}`, {
        'Cargo.toml': `[package]\nname = "${name}"\nversion = "${version}"\nedition = "2021"\n`,
        'src/lib.rs': source,
        '.cargo-checksum.json': '{"files":{}}',
      }),
    enter({ root, clock }) {
      const config = `[source.crates-io]\nreplace-with = "local"\n[source.local]\ndirectory = "${root}/packages"\n`;
      writeTree(`${root}/job`, { '.cargo/config.toml': config });
      const sysroot = execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim();
      // rustc hangs under a faked clock, so only the tests get it.
      const runner = ['env', ...Object.entries(clock).map((pair) => pair.join('='))].join(' ');
      const host = execFileSync('rustc', ['--print', 'host-tuple'], { encoding: 'utf8' }).trim();
      const variable = `CARGO_TARGET_${host.toUpperCase().replaceAll('-', '_')}_RUNNER`;
      return { bin: `${sysroot}/bin`, env: { [variable]: runner } };
    },
  },

  java: {
    publish(root, name, version, source) {
      const [at, file] = [`${root}/packages/org/example/${name}/${version}`, `${/class (\w+)/.exec(source)[1]}.java`];
      const id = `<groupId>org.example</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
      writeTree(at, {
        [file]: source,
        [`${name}-${version}.pom`]: `<project><modelVersion>4.0.0</modelVersion>${id}</project>`,
      });
      execFileSync('javac', ['--release', '17', '-d', '.', file], { cwd: at });
      execFileSync('zip', ['-qr', `${name}-${version}.jar`, 'org'], { cwd: at });
    },
    enter({ root, folder, image, failingHost }) {
      const repository = `${root}/tools/m2`;
      const isWarm = existsSync(repository);
      mkdirSync(repository, { recursive: true });
      rmSync(`${repository}/org/example`, { recursive: true, force: true });
      execFileSync('cp', ['-r', `${root}/packages/org`, repository]);
      // Maven's own plugins and JUnit are fetched once, unrecorded.
      if (!isWarm)
        execFileSync('mvn', ['-B', '-q', `-Dmaven.repo.local=${repository}`, 'test'], {
          cwd: folder,
          stdio: 'inherit',
        });
      rmSync(`${folder}/target`, { recursive: true, force: true });
      if (failingHost) rmSync(`${repository}/org/example`, { recursive: true });
      const mirror = `<mirror><id>central</id><mirrorOf>*</mirrorOf><url>${failingHost}/maven2</url></mirror>`;
      const remote = failingHost ? `<mirrors>${mirror}</mirrors>` : '<offline>true</offline>';
      writeTree(folder, {
        '.mvn/settings.xml': `<settings><localRepository>${repository}</localRepository>${remote}</settings>`,
        '.mvn/maven.config': '-s .mvn/settings.xml',
      });
      const { jdk } = IMAGES[image];
      return { bin: `${jdk}/bin`, env: { JAVA_HOME: jdk, MAVEN_OPTS: '-XX:TieredStopAtLevel=1' } };
    },
  },
};
