import type { Cascade } from '../decide/cascade.ts';
import type { History } from '../decide/log/entries.ts';
import { decisionHistory, takeInDecisions } from '../store/postgres/decisions.ts';
import type { Store } from '../store/store.ts';

/** The decision log in Postgres, with all that commands and programs have appended to its files by now. */
export async function currentHistory(store: Store, cascade: Cascade): Promise<History> {
  const postgres = await store.postgres();
  await takeInDecisions(postgres, cascade.log);
  return decisionHistory(postgres);
}
