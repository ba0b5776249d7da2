import { checked, type Question, STAKES } from '../decide/question.ts';
import { readJsonFile, withKnownNames } from './json-file.ts';

const FIELDS = ['type', 'instructions', 'criteria', ...STAKES];

const lowered = (value: unknown): unknown => (typeof value === 'string' ? value.trim().toLowerCase() : value);

export function readQuestion(path: string, onNotice: (message: string) => void): Promise<Question> {
  return readJsonFile(path, (value) => {
    const fields = Object.entries(withKnownNames(value, FIELDS)).filter(([, inner]) => inner !== null);
    const given = Object.fromEntries(fields.filter(([name]) => FIELDS.includes(name)));
    const type = lowered(given.type);
    const isList = type === 'choice' && Array.isArray(given.criteria);
    const criteria = isList
      ? Object.fromEntries((given.criteria as string[]).map((option) => [option, null]))
      : given.criteria;
    const question = checked({ ...given, type, criteria, action: lowered(given.action) } as Question);
    for (const [name] of fields)
      if (!FIELDS.includes(name)) onNotice(`${path}: the field ${JSON.stringify(name)} means nothing here`);
    return question;
  });
}
