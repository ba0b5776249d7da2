import { Cascade } from '../../decide/cascade.ts';
import { noul } from '../../decide/question.ts';
import type { Overseer } from '../../fix/running/runner.ts';
import { safeText } from '../../logs/read/redact.ts';
import type { Issue } from '../../store/postgres/issues.ts';

const MAY_RUN = noul('May this `command` run in the sandbox, while the `issue` is being fixed?', {
  name: 'fix: run a command',
  action: 'destructive',
});

/** Asks at the terminal. With nobody there, the question waits in `review`, and the next run finds the answer. */
export function overseerOf({ repo, id }: Issue, data: string | undefined, confirm: Overseer['confirm']): Overseer {
  // No model has a say in this.
  const cascade = new Cascade({ data, refit: false, auditShare: 0 });
  return {
    confirm,
    async permit(command, why) {
      if (confirm) return (await confirm(`${why} Run it?\n${safeText(command)}`)) || 'You said no.';
      const decision = await cascade.decide({ issue: `${repo} ${id}`, command, why }, MAY_RUN, { role: 'check' });
      if (decision.settledBy === 'person' && decision.answer !== null) return decision.answer || 'A person said no.';
      return `It waits for a person: "culprit review ${decision.id} yes", and then fix it again.`;
    },
  };
}
