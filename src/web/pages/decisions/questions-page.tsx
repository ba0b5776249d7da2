import { RefreshCw, Scale } from 'lucide-react';
import type { ReactNode } from 'react';
import { post, useAction, useApi } from '../../api/client.ts';
import type { Question } from '../../api/types.ts';
import { count, percent, sumOf } from '../../lib/format.ts';
import { setParams, useParams } from '../../lib/url.ts';
import { Select } from '../../ui/fields.tsx';
import { Card, Stat } from '../../ui/page.tsx';
import { Empty, Loaded, Problem } from '../../ui/states.tsx';
import { DecisionsFrame } from './frame.tsx';
import { Shadow } from './shadow.tsx';
import { TierCard } from './tier.tsx';

const TIERS = ['rule', 'local', 'decider', 'cheap', 'frontier', 'person'];

const trialsOf = ({ tiers }: Question): number => sumOf(tiers, ({ trials }) => trials);

function Report({ question }: { question: Question }): ReactNode {
  const { instructions, maxError, chance, settledBy, tiers, shadow } = question;
  const total = sumOf(Object.values(settledBy), Number);
  return (
    <>
      <Card title="Question" note={`At most ${percent(maxError)} wrong, with 95% confidence`}>
        <p className="card-body headline">{instructions}</p>
        {total > 0 && (
          <dl className="stats inset">
            {TIERS.filter((tier) => settledBy[tier]).map((tier) => (
              <Stat key={tier} name={tier === 'person' ? 'Left to a person' : `Settled by ${tier}`}>
                {percent((settledBy[tier] ?? 0) / total)} <span className="muted">· {count(settledBy[tier] ?? 0)}</span>
              </Stat>
            ))}
          </dl>
        )}
      </Card>
      {tiers.map((tier) => (
        <TierCard key={`${tier.tier} ${tier.model}`} standing={tier} maxError={maxError} chance={chance} />
      ))}
      {tiers.length === 0 && (
        <Card title="Thresholds">
          <p className="card-body muted">
            No tier has a trial yet. Answers, outcomes and examples give the local tier some, once you calibrate.
          </p>
        </Card>
      )}
      <Shadow shadow={shadow} />
    </>
  );
}

export function QuestionsPage(): ReactNode {
  const query = useApi<Question[]>('/questions');
  const { question: key } = useParams();
  const calibrate = useAction(() => post('/questions/calibrate'));
  return (
    <DecisionsFrame>
      <Loaded query={query}>
        {(all) => {
          const questions = all.toSorted((a, b) => trialsOf(b) - trialsOf(a));
          const question = questions.find((each) => each.key === key) ?? questions[0];
          if (!question)
            return (
              <Empty Icon={Scale} title="No question has been asked yet">
                <p>
                  Triage asks one when a match is in doubt, and so do <code>culprit decide</code> and the agent hooks.
                  Each then shows here with how far its tiers can be trusted.
                </p>
              </Empty>
            );
          return (
            <div className="content stack">
              <div className="spread">
                <Select
                  label="Question"
                  value={question.key}
                  options={questions.map((each) => [each.key, each.name])}
                  onChange={(chosen) => setParams({ question: chosen })}
                />
                <button
                  type="button"
                  className="button"
                  disabled={calibrate.isPending}
                  onClick={() => calibrate.mutate()}
                >
                  {calibrate.isPending ? <i className="spinner" /> : <RefreshCw />}
                  Calibrate
                </button>
              </div>
              <Problem error={calibrate.error} />
              <Report question={question} />
            </div>
          );
        }}
      </Loaded>
    </DecisionsFrame>
  );
}
