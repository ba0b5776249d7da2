import { useMutation } from '@tanstack/react-query';
import { ChevronRight, Play, ShieldCheck } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useApi } from '../../api/client.ts';
import type { Table } from '../../api/types.ts';
import { setParams, useParams } from '../../lib/url.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Loaded, Problem } from '../../ui/states.tsx';
import { EXAMPLES } from './examples.ts';
import { Results, runQuery } from './results.tsx';

/** A longer address might be refused when the page is loaded again. */
const MAX_LINKED_CHARS = 2000;

function Schema(): ReactNode {
  return (
    <Card title="Tables" className="schema">
      <Loaded query={useApi<Table[]>('/sql/tables', { staleTime: Number.POSITIVE_INFINITY })}>
        {(tables) =>
          tables.map(({ name, columns }) => (
            <details key={name} open={name === 'log_lines'}>
              <summary>
                <ChevronRight className="chevron" />
                <code>{name}</code>
              </summary>
              <ul>
                {columns.map((column) => (
                  <li key={column.name}>
                    <span className="spread">
                      <code>{column.name}</code>
                      <span className="one-line muted" title={column.type}>
                        {column.type}
                      </span>
                    </span>
                    {column.comment && <p className="muted">{column.comment}</p>}
                  </li>
                ))}
              </ul>
            </details>
          ))
        }
      </Loaded>
    </Card>
  );
}

/** A query in the address is only filled in, so that no link can make a browser run one. */
export function SqlPage(): ReactNode {
  const [text, setText] = useState<string>(useParams().q ?? EXAMPLES[0].query);
  const { mutate, data, error, isPending } = useMutation({ mutationFn: runQuery });
  const run = (query: string): void => {
    setText(query);
    setParams({ q: query.length <= MAX_LINKED_CHARS ? query : null }, { replace: true });
    if (query.trim()) mutate(query);
  };
  return (
    <Page title="SQL">
      <div className="content console">
        <div className="stack">
          <fieldset className="chips" aria-label="Examples">
            {EXAMPLES.map(({ name, query }) => (
              <button key={name} type="button" onClick={() => run(query)}>
                {name}
              </button>
            ))}
          </fieldset>
          <div className="card editor">
            <textarea
              aria-label="Query"
              spellCheck={false}
              autoCapitalize="off"
              value={text}
              onChange={({ target }) => setText(target.value)}
              onKeyDown={({ key, ctrlKey, metaKey }) =>
                key === 'Enter' && (ctrlKey || metaKey) && !isPending && run(text)
              }
            />
            <div className="spread">
              <span className="hint small">
                <ShieldCheck />
                One ClickHouse SELECT, read-only, for up to 30 s
              </span>
              <span className="tools">
                <span className="wide">
                  <kbd>Ctrl</kbd> <kbd>Enter</kbd>
                </span>
                <button type="button" className="button primary" disabled={isPending} onClick={() => run(text)}>
                  {isPending ? <i className="spinner" /> : <Play />}
                  Run
                </button>
              </span>
            </div>
          </div>
          <Problem error={error} />
          {data && <Results result={data} />}
        </div>
        <Schema />
      </div>
    </Page>
  );
}
