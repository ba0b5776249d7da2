import type { TriageReport } from '../../app/triage.ts';
import { groupBy } from '../../triage/history.ts';
import { bold, count, green, plural, red, yellow } from './style.ts';
import { hang } from './wrap.ts';

/** A line for each stream that was read. */
export function streamTallies({ streams, issues }: TriageReport): string[] {
  return [...groupBy(streams, ({ stream }) => stream)].flatMap(([stream, inputs]) => {
    const sum = (field: 'events' | 'stored' | 'unsettled'): number =>
      inputs.reduce((all, each) => all + each[field], 0);
    const [known, raised] = [sum('events') - sum('stored'), issues.filter(({ issue }) => issue.repo === stream).length];
    const calm = inputs[0]?.isLearning ? yellow('too few yet to know the routine') : green('nothing raised');
    const parts = [
      plural(inputs[0]?.kinds ?? 0, 'kind'),
      raised > 0 ? red(plural(raised, 'issue')) : calm,
      sum('unsettled') > 0 && yellow(`${count(sum('unsettled'))} left to "culprit review"`),
    ];
    const read = `${bold(`${plural(sum('events'), 'event')} in ${stream}`)}${known > 0 ? ` (${count(known)} stored before)` : ''}`;
    return hang('', `${read}: ${parts.filter(Boolean).join(', ')}`);
  });
}
