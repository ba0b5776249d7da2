import { describe, expect, it } from 'vitest';
import { githubLog, read, symptomsOf } from '../support/logs.ts';

const ERROR = "src/cart.c:7:3: error: 'rate' undeclared";
const HEAD = 'a1'.repeat(20);
const BASE = 'b2'.repeat(20);

const gitlab = [
  '\x1b[0KRunning with gitlab-runner 17.5.0 (66a8a1b2)\x1b[0;m',
  'section_start:1772445600:get_sources\r\x1b[0KGetting source from Git repository',
  'Initialized empty Git repository in /builds/acme/shop/.git/',
  '\x1b[32;1mChecking out a1a1a1a1 as detached HEAD (ref is main)...\x1b[0;m',
  'section_end:1772445602:get_sources\r\x1b[0Ksection_start:1772445602:step_script\r\x1b[0KExecuting "step_script"',
  '\x1b[32;1m$ make\x1b[0;m',
  ERROR,
  'section_end:1772445609:step_script\r\x1b[0Ksection_start:1772445609:upload_artifacts_on_failure\r\x1b[0KUploading',
  'ERROR: No files to upload',
  'section_end:1772445610:upload_artifacts_on_failure\r\x1b[0K',
  '\x1b[31;1mERROR: Job failed: exit code 2',
];

const LOGS = {
  'GitHub Actions': [githubLog(ERROR, { step: 'make' }).trimEnd().split('\n'), 'Run make', {}],
  gh: [
    githubLog(ERROR)
      .trimEnd()
      .split('\n')
      .map((line) => `build (linux)\tCompile\t${line}`),
    'Compile',
    { job: 'build (linux)' },
  ],
  GitLab: [gitlab, 'step_script', { repo: 'acme/shop', branch: 'main', commit: 'a1a1a1a1' }],
  'GitLab with timestamps': [gitlab.map((line) => `2026-03-02T10:00:00.123456Z 00O ${line}`), 'step_script', {}],
  Travis: [
    [
      'travis_fold:start:git.checkout\r\x1b[0Ktravis_time:start:01\r\x1b[0K$ git clone --depth=50 --branch=main https://github.com/acme/shop.git acme/shop',
      'travis_fold:end:git.checkout\r\x1b[0Ktravis_time:start:02\r\x1b[0K$ make',
      ERROR,
      'travis_time:end:02:start=1772445600000000000,finish=1772445609000000000,duration=9\r\x1b[0K',
      '\x1b[31;1mThe command "make" exited with 2.\x1b[0m',
      'Done. Your build exited with 1.',
    ],
    'make',
    { repo: 'acme/shop', branch: 'main' },
  ],
  Buildkite: [
    [
      '~~~ Preparing working directory',
      `$ git checkout -f ${HEAD}`,
      '--- Compile',
      ERROR,
      '🚨 Error: The command exited with status 2',
    ].map((line) => `\x1b_bk;t=1772445600000\x07${line}`),
    'Compile',
    { commit: HEAD },
  ],
  Jenkins: [
    [
      'Started by timer',
      'Running on agent-3 in /var/lib/jenkins/workspace/shop',
      `Checking out Revision ${HEAD} (refs/remotes/origin/main)`,
      '[Pipeline] { (Build)',
      `[2026-03-02T10:00:00.000Z] ${ERROR}`,
      '[Pipeline] { (Declarative: Post Actions)',
      'Error: no test reports were found',
      '[Pipeline] End of Pipeline',
      'ERROR: script returned exit code 2',
      'Finished: FAILURE',
    ],
    'Build',
    { job: 'shop', branch: 'main', commit: HEAD },
  ],
};

describe.each(Object.entries(LOGS))('a log of %s', (_, [rows, step, details]) => {
  it('has one symptom, in its step and at its line', async () => {
    const symptoms = await symptomsOf(rows.join('\n'));
    const n = rows.findIndex((row) => row.includes(ERROR)) + 1;
    expect(symptoms).toMatchObject([{ step, lines: [{ n, text: ERROR }] }]);
  });

  it('says how and when its job ran', async () => {
    const { summary } = await read(rows.join('\n'));
    expect(summary).toMatchObject({ status: 'failed', cutShort: false, ...details });
    expect(new Date(summary.startTime).toISOString()).toMatch(/^2026-03-02T10:00/);
  });
});

describe('what a log says of its job', () => {
  it('knows the merge that a pull request was tested as', async () => {
    const before = [
      'Complete job name: unit (20)',
      'Syncing repository: acme/shop',
      '[command]/usr/bin/git checkout --progress --force refs/remotes/pull/41/merge',
      `HEAD is now at 1234567 Merge ${HEAD} into ${BASE}`,
    ];
    const { summary } = await read(githubLog('fine', { before, exit: 0 }));
    expect(summary).toMatchObject({
      status: 'passed',
      job: 'unit (20)',
      repo: 'acme/shop',
      pullRequest: 41,
      commit: HEAD,
      base: BASE,
    });
  });

  it.each(['GitHub Actions', 'GitLab', 'Travis', 'Jenkins'])('notices that a log of %s is cut short', async (name) => {
    const rows = LOGS[name][0];
    const { summary } = await read(
      rows
        .slice(
          0,
          rows.findIndex((row) => row.includes(ERROR)),
        )
        .join('\n'),
    );
    expect(summary.cutShort).toBe(true);
  });

  it('parts the jobs that gh prints together', async () => {
    const job = (name, exit) => githubLog(ERROR, { exit }).replace(/^(?=.)/gm, `${name}\tUNKNOWN STEP\t`);
    const { summaries } = await read(job('lint', 0) + job('build', 1));
    expect(summaries).toMatchObject([
      { job: 'lint', status: 'passed' },
      { job: 'build', status: 'failed' },
    ]);
  });

  it("joins GitLab's continued lines before it redacts them", async () => {
    const stamp = '2026-03-02T10:00:00.123456Z';
    const { texts } = await read(`${stamp} 01O using ghp_${'A1'.repeat(4)}\n${stamp} 01O+${'b2'.repeat(14)} now\n`);
    expect(texts).toEqual(['using [REDACTED] now', '']);
  });

  it('takes plain output to have passed only on a clean summary', async () => {
    expect((await read('running 2 tests\ntest result: ok. 2 passed; 0 failed\n')).summary.status).toBe('passed');
    expect((await read('error: no\ntest result: ok. 2 passed; 0 failed\n')).summary.status).toBeUndefined();
  });
});
