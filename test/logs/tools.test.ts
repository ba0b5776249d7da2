import { describe, expect, it } from 'vitest';
import { excerpt } from '../../src/logs/excerpt.ts';
import { extractSymptoms } from '../../src/logs/symptoms/extract.ts';
import { fixture } from '../support/files.ts';
import { analysed, fingerprintsOf, githubLog, symptomsOf, testsOf } from '../support/logs.ts';

const tools = Object.entries(JSON.parse(fixture('tools/index.json')));
const log = (tool, run) => fixture(`tools/${tool}.${run}.log`);

describe.each(tools)('%s', (tool, faults) => {
  it('shows the same symptoms in two runs of one fault', async () => {
    const first = await fingerprintsOf(log(tool, 'a1'));
    expect(first).not.toEqual([]);
    expect(await fingerprintsOf(log(tool, 'a2'))).toEqual(first);
    expect(await fingerprintsOf(githubLog(log(tool, 'a2')))).toEqual(first);
  });

  it('shows a new symptom for a fault that looks alike', async () => {
    const known = await fingerprintsOf(log(tool, 'a1'));
    const fresh = (await symptomsOf(log(tool, 'b'))).filter(({ fingerprint }) => !known.includes(fingerprint));
    expect(fresh.map(({ text }) => text).join('\n')).toContain(faults.b);
  });

  it('is explained among much other output', async () => {
    const noise = Array.from({ length: 400 }, (_, index) => `copied asset-${index}.png`).join('\n');
    const lines = excerpt(await analysed(githubLog(`${noise}\n${log(tool, 'a1')}\n${noise}`)), 1500);
    expect(lines.map(({ text }) => text).join('\n')).toContain(faults.a);
  });
});

describe.each(['pytest', 'vitest', 'surefire'])('the JUnit report of %s', (tool) => {
  const symptoms = async (run, lines = []) => {
    const tests = (await testsOf(fixture(`tools/${tool}.${run}.xml`))).filter(({ status }) => status === 'failed');
    return extractSymptoms({ lines, tests });
  };

  it('tells a repeat from another fault', async () => {
    const [a1, a2, b] = await Promise.all(['a1', 'a2', 'b'].map((run) => symptoms(run)));
    expect(a1).toHaveLength(1);
    expect(a2[0].text).toBe(a1[0].text);
    expect(b[0].text).not.toBe(a1[0].text);
    expect(a1[0].text).not.toMatch(/#x1B|\[\d+m/);
  });

  it('counts a test once when the log lists it too', async () => {
    expect(await symptoms('a1', await analysed(log(tool, 'a1')))).toHaveLength(1);
  });
});
