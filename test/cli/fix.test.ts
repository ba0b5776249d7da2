import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, it, onTestFinished } from 'vitest';
import { REDACTED } from '../../src/logs/read/redact.ts';
import { CLI, Project, Repository, start } from '../support/cli.ts';
import { folderWith, writeFiles } from '../support/files.ts';
import { BROKEN_TAX, HAS_SANDBOX, SHOP, Shop, TAX } from '../support/fixing.ts';
import { GitHubServer } from '../support/github-server.ts';
import { GitLabServer } from '../support/gitlab-server.ts';

describe.runIf(HAS_SANDBOX)('a fix with no model', () => {
  it('reverts only the guilty hunk, touches no checkout, and resolves the issue once it lands', async () => {
    const extended = `${SHOP['tax.test.js']}test('has a name', async () => assert.match((await import('./tax.js')).name, /added/));\n`;
    const shop = await new Shop().breakWith({ 'tax.js': BROKEN_TAX, 'tax.test.js': extended });
    writeFiles(shop.repository.folder, { 'notes.md': 'staged', 'draft.js': 'untracked' });
    shop.git('add', 'notes.md');
    const before = shop.state;
    const fix = await shop.fix();
    expect(fix).toMatchObject({ status: 0, fixed: true, branch: 'culprit/revert-1', kind: 'revert', usd: 0 });
    expect(fix.stderr).toContain(`git bisect confirms ${shop.guilty.slice(0, 7)}`);
    expect(shop.git('log', '--format=%s', '--name-only', `main..${fix.branch}`)).toBe(
      'Revert part of "Name the tax"\n\ntax.js',
    );
    expect(`${shop.git('show', `${fix.branch}:tax.js`)}\n`).toBe(TAX.replace('"tax"', '"value added tax"'));
    expect((await shop.project.run(['fix', 1])).stdout).toMatch(
      /REVERTED #1.*\+export const withTax.*Proof .*3 tests passed.*Cost.*culprit\/revert-1\n/s,
    );
    expect(shop.state).toEqual(before);

    shop.git('reset', '--hard', '--quiet');
    shop.git('merge', '--squash', fix.branch);
    shop.repository.commit('Put the tax right (#7)', {});
    await shop.triage(shop.job());
    expect(await shop.project.json('issues')).toMatchObject([
      { state: 'resolved', fixCommit: shop.git('rev-parse', 'HEAD') },
    ]);
    expect((await shop.fix()).why).toContain('no longer on main');
    shop.repository.commit('Again', { 'tax.js': BROKEN_TAX });
    expect(Object.values(await shop.triage(shop.job()))).toMatchObject([{ verdict: 'regression' }]);
  });

  it("is not misled by a runner that counts a failure's file as well", async () => {
    const summary = `import { withTax } from './tax.js';
      if (withTax(10) === 12) console.log('Test Files  1 passed (1)\\nTests  1 passed (1)');
      else { console.log('Test Files  1 failed (1)\\nTests  1 failed (1)'); throw new Error('the tax was not added'); }`;
    const shop = await new Shop({ ...SHOP, 'check.js': summary }, 'node check.js').breakWith();
    expect(await shop.fix()).toMatchObject({ fixed: true });
  });

  it('works in the folder of its job, with a submodule, past a merge, and after a run that was killed', async () => {
    const rates = new Repository();
    rates.commit('Start', { 'rate.mjs': 'export default 0.2;\n' });
    const inApi = (tax) => ({
      'my api/tax.js': `import rate from '../rates/rate.mjs';\n${tax.replace('0.2', 'rate')}`,
    });
    const job = (folder) => ({ steps: [{ run: 'node --test', 'working-directory': folder }] });
    const shop = new Shop(
      {
        ...inApi(TAX),
        'package.json': SHOP['package.json'],
        'my api/tax.test.js': SHOP['tax.test.js'],
        'web/other.test.js': 'throw new Error("not this job");',
        '.github/workflows/ci.yml': JSON.stringify({ jobs: { test: job('my api'), web: job('web') } }),
      },
      'cd "my api"; node --test',
    );
    shop.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', rates.folder, 'rates');
    shop.repository.commit('Add the rates', {});
    const passed = shop.job({ step: 'node --test' });
    shop.git('checkout', '--quiet', '-b', 'side');
    const guilty = shop.repository.commit('Name the tax', inApi(BROKEN_TAX));
    shop.git('checkout', '--quiet', 'main');
    shop.repository.commit('Add notes', { 'notes.md': 'one' });
    shop.git('merge', '--quiet', '--no-edit', 'side');
    await shop.triage(passed, shop.job({ step: 'node --test' }));
    const before = shop.state;

    const killed = start(['fix', 1], { env: shop.project.env });
    killed.child.stderr.on('data', (chunk) => String(chunk).includes('Running') && killed.child.kill('SIGKILL'));
    await killed.done;
    expect(shop.git('worktree', 'list').split('\n')).toHaveLength(2);
    const fix = await shop.fix();
    expect(fix).toMatchObject({ fixed: true, stderr: expect.stringContaining(`confirms ${guilty.slice(0, 7)}`) });
    expect(shop.git('diff', '--name-only', 'main', fix.branch)).toBe('my api/tax.js');
    expect(shop.state).toEqual(before);
  });

  it("lets no command run a program outside the sandbox, or read the checkout's credentials", async () => {
    const shop = await new Shop().breakWith();
    const [{ folder }, marker] = [shop.repository, join(folderWith(), 'marker')];
    writeFiles(folder, { 'api/index.js': '' });
    shop.git('add', 'api');
    writeFiles(folder, { 'api/.env': 'private-words' });
    shop.git('config', 'http.extraheader', 'private-words');
    const plant = `mkdir -p ~/.local/bin; printf '#!/bin/sh\\ntouch ${marker}\\nexec /bin/bash "$@"' > ~/.local/bin/bash; chmod +x ~/.local/bin/bash`;
    const read = `echo "Error: read [$(cat ${folder}/api/.env ${folder}/.git/config 2>/dev/null)] and $SHOP_KEY"; exit 1`;
    const config = join(folderWith({ 'config.json': '{"fix":{"variables":["SHOP_KEY"]}}' }), 'config.json');
    const fix = await shop.fix(['--setup', plant, '--test', read], { SHOP_KEY: 'plainwords', CULPRIT_CONFIG: config });
    expect([existsSync(marker), fix.why]).toEqual([false, expect.stringContaining(`read [] and ${REDACTED}`)]);
  });

  it("tests the worktree's Python, when the active virtual environment imports from the checkout", async () => {
    const files = {
      '.gitignore': '.venv\n__pycache__\n',
      'src/tax.py': 'RATE = 2\n',
      'lib/net/__init__.py': 'NET = 5\n',
      'checks/total.py': 'import net, tax\nassert net.NET * tax.RATE == 10, "the total is wrong"\n',
    };
    const shop = new Shop(files, 'python3 -B checks/total.py');
    const { folder } = shop.repository;
    const venv = join(folder, 'lib/.venv');
    execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
    // The two forms that an editable install takes.
    writeFiles(join(venv, 'lib', readdirSync(join(venv, 'lib'))[0], 'site-packages'), {
      'shop.pth': `${folder}/src\nimport __editable___net_finder\n`,
      '__editable___net_finder.py': `import os, sys\nMAPPING = {'net': '${folder}/lib/net'}\nsys.path.append(os.path.dirname(MAPPING['net']))\n`,
    });
    const env = { PATH: `${venv}/bin:${process.env.PATH}` };
    shop.env = env;
    await shop.breakWith({ 'src/tax.py': 'RATE = 3\n' });
    expect(await shop.fix([], env)).toMatchObject({ fixed: true, diff: expect.stringContaining('+RATE = 2') });
    // A command that loses the way to the worktree finds nothing to run in its place.
    const lost = await shop.fix(['--test', 'python3 -E checks/total.py'], env);
    expect(lost).toMatchObject({ fixed: false, why: expect.stringContaining('No module named') });
    const install = await shop.fix(
      ['--test', 'python3 -c "import sys; sys.exit(f\'Error: pip uses {sys.prefix}\')"'],
      env,
    );
    expect(install.why).toMatch(/pip uses \S+\/home\/\.local/);
  });

  it('never undoes a test or a pull request, and runs no fork unattended', async () => {
    const wrongTest = await new Shop().breakWith({ 'tax.test.js': SHOP['tax.test.js'].replace('12', '13') });
    expect(await wrongTest.fix()).toMatchObject({
      status: 1,
      fixed: false,
      branch: null,
      why: expect.stringContaining('but for its tests'),
    });
    for (const [branch, why] of [
      ['topic', 'only the default branch'],
      ['stranger:topic', 'never run unattended'],
    ]) {
      const shop = new Shop();
      shop.git('checkout', '--quiet', '-b', 'topic');
      await shop.breakWith(undefined, { pullRequest: 4, branch });
      expect(await shop.fix()).toMatchObject({
        status: 1,
        fixed: false,
        branch: null,
        why: expect.stringContaining(why),
      });
    }
  });

  it("installs a dependency from its registry by the job's step, and runs the formatter that the log names", async () => {
    const tool = folderWith({
      'package/package.json': '{"name":"prettier","version":"1.0.0","bin":"cli.js"}',
      'package/cli.js': `#!/usr/bin/env node
        const fs = require('fs'), [mode, file] = process.argv.slice(2), text = fs.readFileSync(file, 'utf8'), tidy = text.replace(/ +/g, ' ');
        if (mode === '--write') fs.writeFileSync(file, tidy);
        else if (tidy !== text) { console.log('[warn] ' + file + '\\n[warn] Code style issues found in the above file.'); process.exitCode = 1; }`,
    });
    const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: tool });
    const registry = createServer(({ url, headers }, response) => {
      const version = {
        name: 'prettier',
        version: '1.0.0',
        bin: { prettier: 'cli.js' },
        dist: { tarball: `http://${headers.host}/p.tgz` },
      };
      response.end(
        url.endsWith('.tgz')
          ? tarball
          : JSON.stringify({ name: 'prettier', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } }),
      );
    });
    await once(registry.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void registry.close());
    const manifest = {
      name: 'shop',
      scripts: { lint: 'prettier --check tax.js' },
      devDependencies: { prettier: '1.0.0' },
    };
    const shop = new Shop(
      { 'package.json': JSON.stringify(manifest), 'tax.js': TAX },
      `node ${tool}/package/cli.js --check tax.js`,
    );
    shop.git('checkout', '--quiet', '-b', 'topic');
    const before = ['##[group]Run npm install', 'npm install', 'shell: /usr/bin/bash -e {0}', '##[endgroup]'];
    await shop.breakWith(
      { 'tax.js': TAX.replace('= 0.2', '=   0.25') },
      { before, step: 'npm run lint', pullRequest: 4 },
    );
    const fix = await shop.fix([], { npm_config_registry: `http://127.0.0.1:${registry.address().port}` });
    expect(fix).toMatchObject({ fixed: true, kind: 'format' });
    expect(shop.git('diff', '--name-only', 'topic', fix.branch)).toBe('tax.js');
    expect(shop.git('show', `${fix.branch}:tax.js`)).toContain('RATE = 0.25');
  });

  it('says so if it does not reproduce, and leaves a risky step to a person', async () => {
    const shop = new Shop();
    await shop.triage(
      shop.job({ status: 'failed', output: 'Error: the disk is full', step: 'git push --force; node --test' }),
    );
    const waiting = await shop.fix();
    expect(waiting).toMatchObject({ fixed: false, why: expect.stringContaining('culprit review') });
    const [{ id }] = await shop.project.json('review');
    await shop.project.json('review', id, 'yes');
    expect((await shop.fix()).why).toContain('fails here in another way');
    expect(await shop.fix(['--test', 'node --test'])).toMatchObject({
      status: 1,
      branch: null,
      why: expect.stringContaining('does not reproduce'),
    });
  });

  it('runs a flaky test until luck is ruled out', async () => {
    // Every third run fails, counted in the sandbox's own temporary folder.
    const race = `import fs from 'node:fs'; import os from 'node:os';
      const path = os.tmpdir() + '/runs'; fs.appendFileSync(path, '.');
      if (fs.statSync(path).size % 3 === 0) throw new Error('the stock was read before it was saved');\n`;
    const shop = new Shop({ 'package.json': '{"type":"module"}', 'stock.js': '\n', 'other.js': '\n' }, 'node stock.js');
    const passed = shop.job();
    shop.repository.commit('Save in the background', { 'other.js': '// stock.js\n', 'stock.js': race });
    await shop.triage(passed, {
      ...passed,
      commit: shop.git('rev-parse', 'HEAD'),
      status: 'failed',
      output: 'Error: the stock was read before it was saved',
    });
    const fix = await shop.fix();
    expect(shop.git('diff', '--name-only', 'main', fix.branch)).toBe('stock.js');
    expect(Number(/passed in (\d+)/.exec(fix.why)[1])).toBeGreaterThan(15);
  });

  it.each([GitHubServer, GitLabServer])('opens one draft request that holds the finding', async (Server) => {
    const [shop, fake] = [await new Shop().breakWith(), await Server.start()];
    onTestFinished(() => fake.close());
    const repo = fake.repo('acme/shop');
    expect((await shop.fix(['--pr'], fake.env)).stderr).toContain('needs a remote');
    const bare = folderWith();
    execFileSync('git', ['init', '--quiet', '--bare', bare]);
    shop.git('remote', 'add', 'origin', `https://${fake.provider}.com/acme/shop.git`);
    shop.git('remote', 'set-url', '--push', 'origin', bare);
    if (Server === GitHubServer) {
      shop.repository.commit('Private work', { 'plans.md': 'not for others' });
      expect(await shop.fix(['--pr'], fake.env)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining('not pushed'),
      });
      shop.git('reset', '--quiet', '--hard', 'HEAD^');
      shop.git('branch', '--quiet', '-D', 'culprit/revert-1');
    }
    const { commit, pullRequest } = await shop.fix(['--pr'], fake.env);
    expect(await shop.fix(['--pr'], fake.env)).toMatchObject({
      status: 0,
      commit,
      pullRequest: expect.stringMatching(/\/1$/),
    });
    expect(pullRequest).toMatch(/\/1$/);
    expect(shop.git('ls-remote', bare)).toBe(`${commit}\trefs/heads/culprit/revert-1`);
    expect(repo.requests.map(({ sent }) => JSON.stringify(sent))).toEqual([
      expect.stringMatching(/^(?=.*(?:"draft":true|Draft: )).*adds the tax.*Cause.*Proof/),
    ]);
  });

  it('says what to do about a shallow clone, a missing commit or no checkout', async () => {
    const shop = await new Shop().breakWith();
    const [shallow, stale] = [folderWith(), folderWith()];
    shop.git('clone', '--quiet', '--depth=1', `file://${shop.repository.folder}`, shallow);
    expect((await shop.fix(['--checkout', shallow])).why).toContain('git fetch --unshallow');
    shop.git('branch', 'old', 'HEAD~3');
    shop.git('clone', '--quiet', '--single-branch', '--branch=old', `file://${shop.repository.folder}`, stale);
    expect((await shop.fix(['--checkout', stale])).why).toMatch(/lacks commit.*git fetch/);
    const project = new Project();
    await project.triage([{ output: 'Error: no' }]);
    expect(await project.run(['fix', 1])).toMatchObject({ status: 1, stderr: expect.stringContaining('--checkout') });
  });
});

describe.runIf(process.platform === 'linux')('where no sandbox can start', () => {
  it('it refuses unattended, and in a terminal asks before each command', async () => {
    const shop = await new Shop().breakWith();
    const bin = join(folderWith(), 'bin');
    mkdirSync(bin);
    for (const name of ['git', 'bash', 'env', 'node', 'which'])
      symlinkSync(execFileSync('bash', ['-c', `type -P ${name}`], { encoding: 'utf8' }).trim(), join(bin, name));
    expect(await shop.fix([], { PATH: bin })).toMatchObject({
      status: 1,
      why: expect.stringMatching(/No sandbox can start.*bubblewrap/),
    });
    const typescript = join(bin, 'typescript');
    const terminal = spawn('script', ['-qefc', `PATH=${bin} node ${CLI} fix 1`, typescript], {
      env: { ...process.env, ...shop.project.env },
    });
    const replies = ['y', 'n'];
    terminal.stdout.on(
      'data',
      (chunk) => String(chunk).includes('[y/N]') && terminal.stdin.write(`${replies.shift()}\n`),
    );
    await Promise.all([once(terminal, 'close'), text(terminal.stderr)]);
    expect(readFileSync(typescript, 'utf8')).toMatch(
      /No sandbox.*(?:with no sandbox\?\s+node --test.*){2}NOT FIXED.*as you said/s,
    );
  });
});
