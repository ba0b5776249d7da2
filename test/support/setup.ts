import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { MODEL_CACHE } from './fetch-model.ts';

// No test may reach a real model, or the settings and data of whoever runs it.
const PERSONAL =
  /^(?:CULPRIT|ANTHROPIC|OPENAI|TYPESAFE|AI_GATEWAY|GITHUB|GITLAB|GH|GIT|CI)_|^(?:BUILDKITE|CIRCLECI|JENKINS_URL|FORCE_COLOR|COLUMNS|HF_TOKEN)$/;
for (const name of Object.keys(process.env)) if (PERSONAL.test(name)) delete process.env[name];

const scratch = mkdtempSync(join(tmpdir(), 'culprit-test-'));
Object.assign(process.env, {
  TEST_SCRATCH: scratch,
  CULPRIT_DATA: join(scratch, 'data'),
  CULPRIT_CONFIG: join(scratch, 'config.json'),
  CULPRIT_CACHE: MODEL_CACHE,
});
writeFileSync(process.env.CULPRIT_CONFIG, '{}');
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

fc.configureGlobal({ seed: 20270103, numRuns: 200 });
