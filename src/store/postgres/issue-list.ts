import type { Sql } from './sql.ts';
import type { Blame } from './verdicts.ts';

/** An issue is new for this long, counted back from its repository's latest job. */
const NEW_DAYS = 7;

/** `open` is the team's list. `request` holds the open issues that one pull request alone has shown. */
export const VIEWS = ['open', 'request', 'resolved', 'all'] as const;
type View = (typeof VIEWS)[number];

export const ORDERS = ['priority', 'lost', 'latest'] as const;
const ORDER_BY: Record<(typeof ORDERS)[number], string> = {
  priority: '("isNew" OR regressed) AND view <> \'resolved\' DESC, "secondsLost" DESC, last_seen DESC',
  lost: '"secondsLost" DESC, last_seen DESC',
  latest: 'last_seen DESC',
};

export interface IssueFilter {
  view: View;
  sort: (typeof ORDERS)[number];
  repo?: string | undefined;
  blame?: Blame | undefined;
  branch?: string | undefined;
  job?: string | undefined;
  /** Each must stand in its title, its cause or one of its symptoms, in any letter case. */
  words?: string[] | undefined;
  /** Only these, in this order. */
  among?: number[] | undefined;
  offset: number;
  limit: number;
}

export interface Ranked {
  id: number;
  isNew: boolean;
  secondsLost: number;
}

export interface Ranking {
  page: Ranked[];
  /** How many issues pass the filter in each view. */
  counts: Record<View, number>;
}

function conditionsOf(
  { repo, blame, branch, job, words = [], among }: IssueFilter,
  bind: (value: unknown) => string,
): string[] {
  const ofJobs = [branch && `j.branch = ${bind(branch)}`, job && `j.name = ${bind(job)}`].filter(Boolean);
  const withWord = (word: string): string =>
    `(strpos(lower(i.title), ${word}) > 0 OR strpos(lower(finding->>'cause'), ${word}) > 0
      OR i.id IN (SELECT issue FROM symptoms WHERE strpos(lower(title || ' ' || text), ${word}) > 0))`;
  return [
    'true',
    repo && `i.repo = ${bind(repo)}`,
    blame && `blame = ${bind(blame)}`,
    among && `i.id = ANY(${bind(among)})`,
    ofJobs.length > 0 &&
      `i.id IN (SELECT issue FROM jobs j JOIN sightings s ON (s.repo, s.job_id) = (j.repo, j.id) WHERE ${ofJobs.join(' AND ')})`,
    ...words.map((word) => withWord(`lower(${bind(word)})`)),
  ].filter((condition): condition is string => Boolean(condition));
}

/** One page of the issues that pass a filter. */
export async function rankIssues(sql: Sql, filter: IssueFilter): Promise<Ranking> {
  const params: unknown[] = [];
  const bind = (value: unknown): string => `$${params.push(value)}`;
  const order = filter.among ? `array_position(${bind(filter.among)}::int[], id)` : ORDER_BY[filter.sort];
  const [row] = await sql.query<{ page: Ranked[]; counts: Partial<Ranking['counts']> | null }>(
    `WITH latest AS MATERIALIZED (
       SELECT repo, (SELECT max(time) FROM jobs WHERE jobs.repo = repos.repo) - make_interval(days => ${NEW_DAYS}) AS new_since FROM repos),
     passing AS MATERIALIZED (
       SELECT i.id, first_seen > new_since AS "isNew", regressed, seconds_lost AS "secondsLost", last_seen,
         CASE WHEN closed_by IS NOT NULL THEN 'resolved' WHEN pull_request IS NOT NULL THEN 'request' ELSE 'open' END AS view
       FROM issues i JOIN issue_spans span ON span.issue = i.id JOIN latest USING (repo)
       WHERE ${conditionsOf(filter, bind).join(' AND ')})
     SELECT (SELECT json_object_agg(view, issues) FROM (SELECT view, count(*) AS issues FROM passing GROUP BY view) counted) AS counts,
       to_json(ARRAY(SELECT json_build_object('id', id, 'isNew', "isNew", 'secondsLost', "secondsLost") FROM (
         SELECT * FROM passing WHERE ${bind(filter.view)} IN (view, 'all')
         ORDER BY ${order}, id DESC OFFSET ${bind(filter.offset)} LIMIT ${bind(filter.limit)}) shown)) AS page`,
    params,
  );
  const { open = 0, request = 0, resolved = 0 } = row?.counts ?? {};
  return { page: row?.page ?? [], counts: { open, request, resolved, all: open + request + resolved } };
}

/** What a list shows of an issue's finding. */
export interface Lead {
  id: number;
  /** A model's, once code has verified it. */
  cause: string | null;
  suspect: { commit: string; subject: string; why: string } | null;
}

export function leadsOf(sql: Sql, ids: number[]): Promise<Lead[]> {
  return sql.query(
    `SELECT id, CASE finding->>'standing' WHEN 'verified' THEN finding->>'cause' END AS cause, finding->'suspects'->0 AS suspect
     FROM issues WHERE id = ANY($1)`,
    [ids],
  );
}
