import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { unwired, wired } from '../../src/loop/hooks/wiring.ts';
import { culprit, Repository } from '../support/cli.ts';
import { fixture, folderWith, utf16, writeFiles } from '../support/files.ts';
import { claudeReply, serve } from '../support/model-server.ts';
import { bash, claudeRows, codexRows, edit, toLines } from '../support/transcripts.ts';

const PASSED = fixture('runs/pytest.passed.log');

/** A user with a home folder and a project of their own. Commands in events are only ever judged. */
class User {
  home = folderWith({ 'config.json': '{}' });
  project = new Repository();
  env = {
    HOME: this.home,
    CLAUDE_CONFIG_DIR: '',
    CODEX_HOME: '',
    CULPRIT_DATA: join(this.home, 'data'),
    CULPRIT_CONFIG: join(this.home, 'config.json'),
  };

  constructor(files = {}) {
    this.project.commit('Start', {
      'pytest.ini': '',
      'cart.py': 'def cart_total(items): pass',
      'test_cart.py': 'def test_a():\n  assert a\n',
      ...files,
    });
  }

  run = (args, input) => culprit(args, { cwd: this.project.folder, env: this.env, input });

  async send(name, fields, args = ['claude']) {
    const event = { hook_event_name: name, session_id: 's1', cwd: this.project.folder, ...fields };
    const { rows, status, stderr } = await this.run(['hook', ...args], JSON.stringify(event));
    expect(status, stderr).toBe(0);
    return rows[0]?.hookSpecificOutput ?? rows[0];
  }

  use = (tool, input, args) => this.send('PreToolUse', { tool_name: tool, tool_input: input }, args);
  verdict = async (command, args) => (await this.use('Bash', { command }, args))?.permissionDecision;

  stop(rows, fields, args) {
    writeFiles(this.home, { 't.jsonl': toLines(rows) });
    return this.send('Stop', { transcript_path: join(this.home, 't.jsonl'), ...fields }, args);
  }
}

describe('before a command', () => {
  test('it asks, refuses or says nothing', async () => {
    const user = new User();
    const verdicts = await Promise.all(
      ['ls', './run.sh', 'git push', 'rm -rf ~', 'echo "open'].map((command) => user.verdict(command)),
    );
    expect(verdicts).toEqual([undefined, undefined, 'ask', 'deny', 'ask']);
    expect(readdirSync(user.env.CULPRIT_DATA)).toEqual(['decisions']);
  });

  test('Codex gets a refusal in place of a question, with no field that it would reject', async () => {
    expect(await new User().use('Bash', { command: 'git push' }, ['codex', '--json'])).toEqual({
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringMatching(/git push.*ask the user/),
    });
  });

  test('an error never lets it through', async () => {
    const user = new User({ 'culprit.json': '{"commands": {"deny": "git"}}' });
    expect(await user.use('Bash', { command: 'ls' })).toMatchObject({
      permissionDecision: 'ask',
      permissionDecisionReason: expect.stringContaining('culprit.json: commands.deny: must be a list'),
    });
    expect(await user.verdict('ls', ['codex'])).toBe('deny');
    expect((await user.run(['hook', 'claude'], '{"cut')).rows[0].hookSpecificOutput.permissionDecision).toBe('ask');
    expect(await new User().verdict(7)).toBe('ask');
  });

  test.each([
    ['{"command": {"deny": ["ls"]}}', 'must be spelt "commands"'],
    ['{"deny": ["ls"]}', 'belongs inside "commands"'],
  ])('the ban in %s is not passed over', async (config, why) => {
    const [own, project] = [new User(), new User({ 'culprit.json': config })];
    writeFiles(own.home, { 'config.json': config });
    for (const user of [own, project])
      expect((await user.use('Bash', { command: 'ls' })).permissionDecisionReason).toContain(why);
  });

  test('a folder that came with a file of the agent may go unasked', async () => {
    const user = new User();
    await user.use('Write', { file_path: join(user.project.folder, 'trial/a.py') });
    writeFiles(user.project.folder, { 'trial/a.py': '' });
    expect(await user.verdict('rm -r trial')).toBeUndefined();
  });

  test('only the user can let it grant, and only what the rules see through', async () => {
    const grant = '{"commands": {"grant": true}}';
    const user = new User({ 'culprit.json': grant });
    expect(await user.verdict('ls')).toBeUndefined();
    writeFiles(user.home, { 'config.json': utf16(grant) });
    const verdicts = await Promise.all(
      ['git status | head', 'npm test', 'curl example.com', 'cp a ../b'].map((command) => user.verdict(command)),
    );
    expect(verdicts).toEqual(['allow', undefined, undefined, undefined]);
    expect(await user.verdict('ls', ['codex'])).toBeUndefined();
  });

  test("the agent's own files may go unasked, and its scripts are read", async () => {
    const user = new User();
    await user.use('Write', { file_path: join(user.project.folder, 'try.sh') });
    await user.use('Write', { file_path: join(user.project.folder, 'cart.py') });
    await user.verdict('echo 1 > out.txt');
    writeFiles(user.project.folder, { 'try.sh': 'git push', 'out.txt': '1' });
    const verdicts = await Promise.all(
      ['rm try.sh out.txt', 'rm cart.py', 'sh try.sh'].map((command) => user.verdict(command)),
    );
    expect(verdicts).toEqual([undefined, 'ask', 'ask']);
  });

  test('a model is asked only about the unknown', async () => {
    const user = new User();
    const { url, requests } = await serve((body) =>
      claudeReply(body, (words) => words.find((word) => /true|yes/.test(word))),
    );
    Object.assign(user.env, { CULPRIT_MODELS: 'anthropic', ANTHROPIC_API_KEY: 'k', ANTHROPIC_BASE_URL: url });
    expect([await user.verdict('ls'), requests.length]).toEqual([undefined, 0]);
    expect((await user.use('Bash', { command: 'kamal deploy' })).permissionDecisionReason).toContain('A model judges');
  });

  test('shadow mode only logs, without the secrets', async () => {
    const user = new User();
    expect(await user.verdict('DB_PASSWORD=hunter22 git push', ['claude', '--shadow'])).toBeUndefined();
    const { rows } = await user.run(['hook', 'log', '--json']);
    expect(rows).toMatchObject([{ mode: 'shadow', action: 'ask', about: 'DB_PASSWORD=[REDACTED] git push' }]);
  });
});

describe('at a stop', () => {
  const user = new User();
  const changed = edit(join(user.project.folder, 'cart.py'));

  test.each([
    [['Fix it', changed, {}], 'No tests have run since'],
    [['Fix it', bash('pytest', PASSED), bash("sed -i 's/a/b/' cart.py")], 'No tests have run since'],
    [['Fix it', bash("pytest && sed -i 's/a/b/' cart.py", PASSED)], 'No tests have run since'],
    [['Fix it', changed, bash('pytest || true', fixture('tools/pytest.a1.log')), {}], 'failed'],
    [['Fix it', changed, bash('echo pytest: 2 passed in 0.1s', PASSED)], 'No tests have run since'],
    [
      ['Fix it', changed, bash('pytest', fixture('tools/pytest.a1.log'), true), bash('pytest -k a', PASSED)],
      'An earlier run',
    ],
  ])('it sends the agent back (%#)', async (steps, why) => {
    expect(await user.stop(claudeRows(steps))).toEqual({ decision: 'block', reason: expect.stringContaining(why) });
  });

  test.each([
    [['Fix it', changed, bash('python -m pytest -q 2>&1 | tail -3', PASSED)]],
    [['Fix it', bash("sed -i 's/a/b/' cart.py && pytest", PASSED)]],
    [['Fix it', changed, bash('pytest', PASSED), bash('rm -f dist/*.js')]],
    [['Reword it', edit('README.md')]],
    [['Fix it', changed, 'What did you change?', {}]],
  ])('it lets the agent go (%#)', async (steps) => {
    expect(await user.stop(claudeRows(steps))).toBeUndefined();
  });

  test('it sees tests that went with their folder, or by a setting', async () => {
    const [folder, setting] = [new User({ 'tests/test_tax.py': 'def test_tax():\n  assert b\n' }), new User()];
    rmSync(join(folder.project.folder, 'tests'), { recursive: true });
    writeFiles(setting.project.folder, { 'pytest.ini': 'addopts = --deselect test_cart.py::test_a' });
    const reason = async (who, ...steps) =>
      (await who.stop(claudeRows(['Fix it', ...steps, bash('pytest', PASSED)]))).reason;
    expect(await reason(folder, bash('rm -r tests'))).toContain('"test_tax" was removed');
    expect(await reason(setting, edit('cart.py'), edit('pytest.ini'))).toContain('newly left out');
  });

  test('it sees a removed test that was committed during the turn', async () => {
    const other = new User();
    const start = Date.parse(other.project.git('log', '-1', '--format=%cI').trim()) + 1000;
    writeFiles(other.project.folder, { 'test_cart.py': '' });
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '-qam', 'Go green'], {
      cwd: other.project.folder,
      env: { ...process.env, GIT_COMMITTER_DATE: new Date(start + 60_000).toISOString() },
    });
    const rows = claudeRows(['Fix it', edit('test_cart.py'), bash('pytest', PASSED)], {
      timestamp: new Date(start).toISOString(),
    });
    expect((await other.stop(rows)).reason).toContain('"test_a" was removed');
  });

  test("it sees a sub-agent's edit", async () => {
    const other = new User();
    writeFiles(other.home, {
      't/subagents/agent-a.jsonl': toLines(claudeRows(['Go', edit('cart.py')], { name: 'a', isSidechain: true })),
    });
    expect((await other.stop(claudeRows(['Fix it', { tool: 'Agent' }]))).decision).toBe('block');
  });

  test('it acts once, and only where the tests are known', async () => {
    expect(await user.stop(claudeRows(['Fix it', changed]), { stop_hook_active: true })).toBeUndefined();
    expect(await user.stop(claudeRows(['Fix it', edit('cart.py')]), { cwd: folderWith() })).toBeUndefined();
  });

  test("it reads Codex's transcripts, and sees a removed test", async () => {
    const other = new User();
    const stop = (...steps) => other.stop(codexRows(steps), {}, ['codex']);
    expect((await stop({ patch: 'cart.py' }, { cmd: 'pytest', code: 2 })).reason).toContain('exited with 2');
    writeFiles(other.project.folder, { 'test_cart.py': '' });
    expect(await stop({ patch: 'cart.py' }, { cmd: 'pytest', output: PASSED })).toBeUndefined();
    expect((await stop({ patch: 'test_cart.py' }, { cmd: 'pytest', output: PASSED })).reason).toContain(
      '"test_a" was removed',
    );
  });
});

describe('on the way', () => {
  const user = new User();

  test('a task gets its files', async () => {
    expect((await user.send('UserPromptSubmit', { prompt: 'cart_total is wrong' })).additionalContext).toContain(
      '"cart.py:1"',
    );
    expect(await user.send('UserPromptSubmit', { prompt: 'yes, the cart' })).toBeUndefined();
  });

  test('a sub-agent that only searches gets a cheap model, and no permission', async () => {
    const input = { description: 'Find the callers', prompt: 'List each caller of cart_total' };
    expect(await user.use('Agent', input)).toEqual({
      hookEventName: 'PreToolUse',
      updatedInput: { ...input, model: 'haiku' },
    });
    expect(await user.use('Agent', { ...input, model: 'opus' })).toBeUndefined();
    expect(await user.use('Agent', { ...input, prompt: 'Fix each caller' })).toBeUndefined();
  });

  test('only a long run of passed tests is shortened, and it can be read again', async () => {
    const stdout = `${'test_cart.py::test_a PASSED\n'.repeat(200)}${PASSED}`;
    const afterRun = (command) =>
      user.send('PostToolUse', {
        tool_name: 'Bash',
        tool_input: { command },
        tool_response: { stdout, stderr: '', interrupted: false },
      });
    const shortened = (await afterRun('pytest -v')).updatedToolOutput;
    expect(shortened.stdout.length).toBeLessThan(stdout.length / 3);
    expect(shortened.stdout.endsWith(PASSED)).toBe(true);
    expect(readFileSync(/is in (.+)\]/.exec(shortened.stdout)[1], 'utf8')).toContain(stdout);
    expect(await afterRun('cat run.log')).toBeUndefined();
  });
});

describe('installing', () => {
  const MINE = {
    model: 'opus',
    hooks: { Stop: [{ hooks: [{ type: 'command', command: 'say done' }] }] },
    permissions: { deny: ['Read(.env)'] },
  };

  test('keeps the rest of the settings, gives a hook that works, and is undone to the byte', async () => {
    const user = new User();
    const [original, file] = [`${JSON.stringify(MINE, null, '\t')}\n`, join(user.home, '.claude/settings.json')];
    writeFiles(user.home, { 'dotfiles.json': original, '.claude/keep': '' });
    symlinkSync(join(user.home, 'dotfiles.json'), file);
    const install = async (...flags) =>
      (await user.run(['hook', 'install', 'claude', '--json', ...flags])).rows[0].changed;
    expect([await install('--shadow'), await install(), await install()]).toEqual([true, true, false]);
    const { hooks, ...rest } = JSON.parse(readFileSync(file, 'utf8'));
    expect([rest.permissions, hooks.Stop[0], hooks.Stop.length]).toEqual([MINE.permissions, MINE.hooks.Stop[0], 2]);
    const input = JSON.stringify({
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
      tool_input: { command: 'git push' },
    });
    expect(
      execFileSync('/bin/sh', ['-c', hooks.PreToolUse[0].hooks[0].command], { input, env: user.env, encoding: 'utf8' }),
    ).toContain('"ask"');
    await user.run(['hook', 'remove']);
    expect([
      readFileSync(file, 'utf8'),
      lstatSync(file).isSymbolicLink(),
      existsSync(join(user.home, '.codex')),
    ]).toEqual([original, true, false]);
  });

  test("keeps a link whose file is yet to be made, and the file's mode", async () => {
    const user = new User();
    const [link, file] = [join(user.home, '.claude/settings.json'), join(user.home, 'dotfiles.json')];
    writeFiles(user.home, { '.claude/keep': '' });
    symlinkSync('../dotfiles.json', link);
    await user.run(['hook', 'install', 'claude']);
    chmodSync(file, 0o666);
    await user.run(['hook', 'remove']);
    expect([lstatSync(link).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([true, 0o666]);
  });

  test('says when hooks are turned off, or are still on elsewhere', async () => {
    const user = new User({ '.claude/settings.local.json': '{"disableAllHooks": true}' });
    expect((await user.run(['hook', 'install', 'claude', '--project'])).stderr).toContain('disableAllHooks');
    expect((await user.run(['hook', 'remove'])).stderr).toContain('hook remove claude --project');
  });

  test("leaves a file that it can't read alone", async () => {
    const user = new User({ '.codex/hooks.json': '{"hooks": ' });
    const { status, stderr } = await user.run(['hook', 'install', 'codex', '--project']);
    expect([status, stderr]).toEqual([1, expect.stringContaining('hooks.json: not JSON')]);
    expect(user.project.git('status', '--short')).toBe('');
  });

  test('and removing changes no other setting', () => {
    const groups = fc.array(fc.record({ matcher: fc.string(), hooks: fc.array(fc.record({ command: fc.string() })) }), {
      minLength: 1,
    });
    const hooks = fc.dictionary(fc.constantFrom('Stop', 'PreToolUse', 'Other'), groups, { minKeys: 1 });
    fc.assert(
      fc.property(fc.record({ hooks, other: fc.jsonValue() }, { requiredKeys: [] }), (settings) => {
        expect(unwired(wired(wired(settings, 'claude', 'a'), 'claude', 'b'))).toEqual(settings);
      }),
    );
  });
});
