import { investigate } from '../../app/investigations.ts';
import { modelsOn } from '../../app/pipeline.ts';
import { Investigator } from '../../investigate/planning/investigator.ts';
import { investigatorOptions } from '../cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { printJson, printLines } from '../output.ts';
import { renderFinding } from '../render/issue.ts';
import { withStore } from '../session.ts';
import { suggester } from '../suggest.ts';

export async function run(id: number, flags: GlobalFlags & { checkout?: string }): Promise<void> {
  const models = await investigatorOptions(flags);
  const { issue, finding } = await withStore(flags, 'investigate', async (store) =>
    investigate(store, new Investigator(await modelsOn(store, models)), { id, checkout: flags.checkout }),
  );
  await (flags.json ? printJson([finding]) : printLines(renderFinding(issue, finding, suggester(flags))));
}
