import { BookOpen, Brain, ChevronRight, Cpu } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useSetup } from '../../api/client.ts';
import type { Step } from '../../api/types.ts';
import { capital, compact, dollars, plural, sumOf } from '../../lib/format.ts';
import { withParams } from '../../lib/url.ts';
import { Badge } from '../../ui/badges.tsx';
import { Card } from '../../ui/page.tsx';

const isReader = ({ who }: Step): boolean => who.startsWith('reader');
/** A request whose reply was lost has no tokens and no price, and is left out. */
const costOf = (steps: Step[]): string =>
  dollars(
    steps.some(({ usd, inputTokens }) => usd === null && inputTokens !== 0)
      ? null
      : sumOf(steps, ({ usd }) => usd ?? 0),
  );

/** A reader's answer is JSON, unless it was cut. */
function textOf({ what, text }: Step): string {
  try {
    const { answer, failed } = what === 'answer' ? JSON.parse(text) : { answer: text, failed: undefined };
    return String(answer ?? failed);
  } catch {
    return text;
  }
}

function StepLine({ step }: { step: Step }): ReactNode {
  const { what, text, result, inputTokens } = step;
  if (what === 'turn') return inputTokens ? null : <li className="step bad">{text}</li>;
  const line = (
    <>
      <span className="step-kind">{what.replaceAll('_', ' ')}</span>
      {result === undefined ? <span>{textOf(step)}</span> : <code>{text}</code>}
    </>
  );
  if (result === undefined) return <li className="step">{line}</li>;
  return (
    <li>
      <details>
        <summary className="step">
          {line}
          {result.startsWith('Error') && <Badge tone="amber">Error</Badge>}
          <ChevronRight className="chevron" />
        </summary>
        <div className="step-result">
          <pre>{result}</pre>
          {what === 'sql' && <Link href={withParams('/sql', { q: text })}>Open in the SQL console</Link>}
        </div>
      </details>
    </li>
  );
}

function Agent({ who, steps, children }: { who: string; steps: Step[]; children: ReactNode }): ReactNode {
  const turns = steps.filter(({ what, inputTokens }) => what === 'turn' && inputTokens);
  const tokens = sumOf(turns, ({ inputTokens = 0, outputTokens = 0 }) => inputTokens + outputTokens);
  return (
    <details open className="agent">
      <summary>
        {who === 'planner' ? <Brain /> : <BookOpen />}
        <b>{capital(who)}</b>
        <span className="muted one-line">{turns.at(-1)?.text}</span>
        <span className="agent-cost">
          <span className="wide">
            {plural(turns.length, 'turn')} · {compact(tokens)} tokens ·{' '}
          </span>
          {costOf(steps)}
        </span>
      </summary>
      <ol>{children}</ol>
    </details>
  );
}

/** Readers work side by side, so each one's steps are gathered where it was sent. */
function Tree({ steps }: { steps: Step[] }): ReactNode {
  const lineOf = ([place, step]: [number, Step]): ReactNode => <StepLine key={place} step={step} />;
  const placed = [...steps.entries()];
  const branches = placed.map(([place, step]) => {
    if (!isReader(step)) return lineOf([place, step]);
    const own = placed.filter(([, { who }]) => who === step.who);
    return (
      own[0]?.[0] === place && (
        <li key={place}>
          <Agent who={step.who} steps={own.map(([, each]) => each)}>
            {own.map(lineOf)}
          </Agent>
        </li>
      )
    );
  });
  if (steps.every(({ who }) => who === 'router')) return <ol>{branches}</ol>;
  return (
    <Agent who="planner" steps={steps.filter(({ who }) => who === 'planner')}>
      {branches}
    </Agent>
  );
}

export function TraceCard({ steps, isLive }: { steps: Step[]; isLive: boolean }): ReactNode {
  const models = useSetup()?.models;
  const note = (
    <span role="status" className="tools">
      {steps.length > 0 && `${costOf(steps)} ${isLive ? 'so far' : 'in all'}`}
      {isLive && (
        <Badge tone="accent">
          <i className="spinner" />
          Running
        </Badge>
      )}
    </span>
  );
  return (
    <Card title="Investigation" note={note}>
      {steps.length > 0 ? (
        <div className="card-body trace">
          <Tree steps={steps} />
        </div>
      ) : (
        <p className="card-body hint">
          <Cpu />
          {models && !models.frontier && !models.cheap ? (
            <span>
              No model is named, so nothing is sent to one and nothing is spent. Start the server with{' '}
              <code>CULPRIT_MODELS=anthropic</code> to have a planner and its readers work out the cause and a fix.
            </span>
          ) : (
            <span>{isLive ? 'Starting…' : 'No model has looked at this issue. Investigate sends the planner.'}</span>
          )}
        </p>
      )}
    </Card>
  );
}
