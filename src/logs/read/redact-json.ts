import { isSecretField, REDACTED, Redactor, redactText } from './redact.ts';

const CONTEXT_ITEMS = 8;
const CONTEXT_CHARS = 100;

/** Whether a word is a secret only by what stands before it, as after `--password` in a list of arguments. */
function isIntroduced(word: string, before: unknown[]): boolean {
  const lead = ` ${before.filter((item) => typeof item === 'string' && item.length <= CONTEXT_CHARS).join(' ')} `;
  const sample = word.slice(0, CONTEXT_CHARS);
  const alone = redactText(sample);
  const together = redactText(lead + sample);
  return together.endsWith(REDACTED) && !together.endsWith(alone);
}

function redactList(items: unknown[], names: string[]): unknown[] {
  const [first] = items;
  const isPair = items.length === 2 && typeof first === 'string';
  // One redactor for all, since the items may be the lines of a private key.
  const redactor = new Redactor();
  return items.map((item, index) => {
    const redacted = redactJson(item, isPair && index === 1 ? [...names, first] : names, redactor);
    const before = items.slice(Math.max(0, index - CONTEXT_ITEMS), index);
    return typeof item === 'string' && index > 0 && isIntroduced(item, before) ? REDACTED : redacted;
  });
}

/** Redacts parsed JSON, and sorts its fields. `names` are those of the fields that the value stands under. */
export function redactJson(value: unknown, names: string[] = [], redactor?: Redactor): unknown {
  if (typeof value === 'string' || typeof value === 'number') {
    if (names.some((name) => isSecretField(name, String(value)))) return REDACTED;
    return typeof value === 'string' ? redactText(value, { redactor }) : value;
  }
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return redactList(value, names);
  const fields = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  const titles = fields.flatMap(([field, inner]) =>
    /^(?:name|key)$/i.test(field) && typeof inner === 'string' ? [inner] : [],
  );
  const namesOf = (field: string): string[] => [...names.slice(-2), field, ...(/^value$/i.test(field) ? titles : [])];
  return Object.fromEntries(fields.map(([field, inner]) => [redactText(field), redactJson(inner, namesOf(field))]));
}
