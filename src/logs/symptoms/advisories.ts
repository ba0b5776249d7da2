import { type Line, quote } from '../line.ts';
import { makeSymptom, type Symptom } from './symptom.ts';

const ADVISORY = /\b(?:(?:CVE|RUSTSEC|PYSEC|GO)-\d{4}-\d{4,}|GHSA(?:-\w{4}){3})\b/;
const ALLOWED = /^\s*warning\b|\b(?:ignored|allowed|suppressed)\b/i;
const ENTRY_LINES = 8;

/** The lines around `at` up to a blank one, or the line alone if it is a row of a longer table. */
function entryAt(lines: readonly Line[], at: number): Line[] {
  let [first, last] = [at, at];
  while (lines[first - 1]?.text && lines[first - 1]?.kind === 'output' && at - first < ENTRY_LINES) first--;
  while (lines[last + 1]?.text && last - at < ENTRY_LINES / 2) last++;
  const entry = lines.slice(first, last + 1);
  const ids = new Set(entry.flatMap(({ text }) => ADVISORY.exec(text)?.[0] ?? []));
  return ids.size > 1 ? lines.slice(at, at + 1) : entry;
}

/** A symptom for each advisory that an audit reports. Its id is all that counts, since the rest changes with each update. */
export function advisorySymptoms(lines: readonly Line[]): Symptom[] {
  return lines.flatMap((line, at) => {
    const id = line.kind === 'output' && ADVISORY.exec(line.text)?.[0];
    const entry = id ? entryAt(lines, at) : [];
    if (!id || entry.some(({ text }) => ALLOWED.test(text))) return [];
    const fields = entry.filter(({ text }) => /^\s*(?:Crate|Package|Name|Title):/.test(text));
    const about =
      fields.length > 0
        ? fields.map(({ text }) => text.replace(/^.*?: */, '')).join(': ')
        : line.text.replace(/(?<![^\s|│])[^\s|│]*\/\/\S+|[|│]/g, '').replace(id, '');
    return makeSymptom({
      kind: 'error',
      title: `${id} ${about}`,
      text: `advisory ${id}`,
      step: line.step,
      lines: [...fields, line].map(quote),
    });
  });
}
