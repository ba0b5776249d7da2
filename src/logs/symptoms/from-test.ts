import { type Quote, quote } from '../line.ts';
import { mask, maskName } from '../mask.ts';
import type { TestResult } from '../read/junit.ts';
import { statesError } from '../structure/signals.ts';
import { essenceOf } from './essence.ts';
import { makeSymptom, type Symptom } from './symptom.ts';
import { sentenceFrom, withoutPackages } from './titles.ts';

export type FailedTest = Pick<TestResult, 'suite' | 'name' | 'detail'>;

interface TestReport {
  name: string;
  step: string;
  /** The log line that announces the failure. */
  head?: Quote;
  body: Quote[];
}

export function testSymptom({ name, step, head, body }: TestReport): Symptom {
  const { message, frames } = essenceOf(body);
  const told = message.filter((line) => !/^thread '.*panicked at \S+:$/.test(line.said));
  const reason = sentenceFrom(
    told.slice(
      Math.max(
        0,
        told.findIndex((line) => statesError(line.said)),
      ),
    ),
  );
  const isSentence = /\b(?:fail|error)|\.$/i.test(name) && name.includes(' ');
  const lines = [...(head ? [head] : []), ...message, ...frames];
  return makeSymptom({
    kind: 'test',
    title: withoutPackages(reason ? `${name}: ${reason}` : isSentence ? name : `${name} failed`),
    text: [maskName(name), ...[...message, ...frames].map((line) => mask(line.said))].join('\n'),
    step,
    lines: lines.sort((a, b) => a.n - b.n).map(quote),
  });
}

export function reportedTestSymptom({ suite, name, detail }: FailedTest): Symptom {
  const fullName = !suite || name.includes(suite) ? name : `${suite}${/\s/.test(suite + name) ? ' › ' : '.'}${name}`;
  return testSymptom({ name: fullName, step: '', body: detail.split('\n').map((text) => ({ n: 0, text })) });
}
