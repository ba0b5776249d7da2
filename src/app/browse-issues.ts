import type { LazyEmbedder } from '../models/embedder.ts';
import {
  type IssueFilter,
  type Lead,
  leadsOf,
  type Ranked,
  type Ranking,
  rankIssues,
} from '../store/postgres/issue-list.ts';
import { type Issue, listIssues } from '../store/postgres/issues.ts';
import type { Store } from '../store/store.ts';
import { searchLoosely } from '../triage/near/search.ts';
import { Refusal } from './errors.ts';

export interface Browsing extends Omit<IssueFilter, 'words' | 'among'> {
  q?: string | undefined;
  by: 'words' | 'meaning';
}

export interface IssuePage {
  issues: (Issue & Ranked & Lead)[];
  counts: Ranking['counts'];
  /** Some issues have yet to be embedded. Each search by meaning takes in more of them. */
  isPartial: boolean;
}

/** A page of issues, with what a list shows of each. */
export async function browseIssues(store: Store, embedder: LazyEmbedder, browsing: Browsing): Promise<IssuePage> {
  const sql = await store.postgres();
  const text = browsing.q?.toWellFormed().trim() ?? '';
  const near = text && browsing.by === 'meaning' ? await searchLoosely(sql, embedder, text, browsing.repo) : null;
  if (near === undefined)
    throw new Refusal("Search by meaning needs the embedding model, which can't be had. The server's log says why.");
  const words = [...new Set(text.split(/\s+/).filter(Boolean))];
  const { page, counts } = await rankIssues(sql, { ...browsing, ...(near ? { among: near.issues } : { words }) });
  const ids = page.map(({ id }) => id);
  const byId = <T extends { id: number }>(rows: T[]): Map<number, T> => new Map(rows.map((row) => [row.id, row]));
  const [issues, leads] = [byId(await listIssues(sql, ids)), byId(await leadsOf(sql, ids))];
  return {
    issues: page.flatMap((ranked) => {
      const [issue, lead] = [issues.get(ranked.id), leads.get(ranked.id)];
      return issue && lead ? { ...issue, ...lead, ...ranked } : [];
    }),
    counts,
    isPartial: near?.isPartial ?? false,
  };
}
