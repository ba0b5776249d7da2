import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fixture, utf16 } from '../support/files.ts';
import { testsOf } from '../support/logs.ts';

const report = (cases) => `<testsuites><testsuite name="cart" failures="0">${cases}</testsuite></testsuites>`;

describe('a JUnit report', () => {
  it('gives each case its own outcome, whatever the totals say', async () => {
    const tests = await testsOf(
      report(`<testcase name="a" time="1,234.5"/><testcase name="b" time="0,5"><skipped/></testcase>
        <testcase classname="Tax" name="c"><error type="IOError" message="no rates"><![CDATA[at Tax.load(Tax.java:3)]]></error>
        <system-out>chatter</system-out></testcase>`),
    );
    expect(tests).toEqual([
      { suite: 'cart', name: 'a', status: 'passed', seconds: 1234.5, detail: '' },
      { suite: 'cart', name: 'b', status: 'skipped', seconds: 0.5, detail: '' },
      { suite: 'Tax', name: 'c', status: 'failed', seconds: 0, detail: 'IOError: no rates\nat Tax.load(Tax.java:3)' },
    ]);
  });

  it('marks a test that passed on retry as flaky', async () => {
    const statuses = (await testsOf(fixture('tools/surefire-flaky.xml'))).map(({ status }) => status);
    expect(statuses).toContain('flaky');
    expect(statuses).not.toContain('failed');
  });

  it('reads the encoding that it is marked with or declares', async () => {
    const xml = report('<testcase name="café"/>');
    const latin = Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${xml}`, 'latin1');
    for (const content of [utf16(xml), `\ufeff${xml}`, latin])
      expect(await testsOf(content)).toMatchObject([{ name: 'café' }]);
  });

  it('redacts, and expands no entity of its own', async () => {
    const failure = '<testcase name="a"><failure>password=hunter2 &big;</failure></testcase>';
    const [test] = await testsOf(`<!DOCTYPE x [<!ENTITY big "expanded">]>${report(failure)}`);
    expect(test.detail).toBe('password=[REDACTED] &big;');
  });

  it.each([
    ['<project/>', 'not a JUnit report'],
    ['<testsuite><testcase></testsuite>', 'malformed XML'],
    [`<testsuite>${'<a>'.repeat(200)}`, 'limit of 100 levels'],
    ['', 'empty'],
  ])('names what is wrong (%#)', (xml, cause) => expect(testsOf(xml)).rejects.toThrow(cause));

  it('never passes for whole when it is cut short', async () => {
    const xml = fixture('tools/vitest.a1.xml').trimEnd();
    await fc.assert(
      fc.asyncProperty(fc.nat(xml.length - 1), async (length) => {
        await expect(testsOf(xml.slice(0, length))).rejects.toMatchObject({ name: 'BadInput' });
      }),
    );
  });
});
