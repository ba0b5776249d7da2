import { ChevronRight, CircleX } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import { Link } from 'wouter';
import { literalPattern } from '../../../app/literal-pattern.ts';
import { withoutTag } from '../../../logs/line.ts';
import type { Line } from '../../api/types.ts';
import { duration, plural } from '../../lib/format.ts';
import type { Section } from './layout.ts';

function withMatches(text: string, search: string): ReactNode {
  if (!search) return text;
  const parts = text.split(new RegExp(`(${literalPattern(search)})`, 'iu'));
  return [...parts.entries()].map(([place, part]) => (place % 2 === 1 ? <mark key={place}>{part}</mark> : part));
}

interface LineProps {
  n: number;
  line: Line | null | undefined;
  href: string;
  search: string;
  isSymptom: boolean;
  isPicked: boolean;
}

export const LineRow = memo(function LineRow({ n, line, href, search, isSymptom, isPicked }: LineProps): ReactNode {
  const kind = line === undefined ? 'awaited' : (line?.kind ?? 'absent');
  return (
    <div className={`log-line is-${kind}${isSymptom ? ' symptom' : ''}${isPicked ? ' picked' : ''}`}>
      <Link
        href={href}
        replace
        tabIndex={isPicked ? 0 : -1}
        aria-label={`Line ${n}${isSymptom ? ', a symptom' : ''}`}
        aria-current={isPicked ? 'location' : undefined}
      >
        {n}
      </Link>
      <code>{line && withMatches(withoutTag(line.text), search)}</code>
    </div>
  );
});

export function Heading({
  section,
  isOpen,
  onToggle,
}: {
  section: Section;
  isOpen: boolean;
  onToggle(): void;
}): ReactNode {
  const { step, from, to, seconds, hasFailure } = section;
  return (
    <button
      type="button"
      className={`log-step ${hasFailure ? 'failed' : ''}`}
      aria-expanded={isOpen}
      onClick={onToggle}
    >
      <ChevronRight className="chevron" />
      <span className="one-line">{step || 'Output'}</span>
      {hasFailure && <CircleX aria-label="failed" role="img" />}
      <span className="number muted wide">{plural(to - from + 1, 'line')}</span>
      <span className="number muted">{seconds !== null && seconds >= 0.05 && duration(seconds)}</span>
    </button>
  );
}
