import { cascadeOptions, type Listener } from '../app/cascade.ts';
import { loadConfig } from '../app/config.ts';
import { Cascade } from '../decide/cascade.ts';
import type { Fitting } from '../decide/fitting/fitter.ts';
import type { InvestigatorOptions } from '../investigate/planning/investigator.ts';
import type { Step } from '../investigate/planning/trace.ts';
import type { GlobalFlags } from './flags.ts';
import { showStatus, tell } from './output.ts';
import { progressBar } from './render/progress.ts';
import { renderStep } from './render/trace.ts';

export function listener(): Listener {
  const draw = progressBar();
  let isAnnounced = false;
  return {
    onNotice: (message) => tell(`culprit: ${message}`),
    onDownload(done, total) {
      if (!isAnnounced) tell('Fetching the embedding model, once.');
      isAnnounced = true;
      if (done < total) draw({ doing: 'Fetching, kB', done: done >> 10, total: total >> 10 });
      else showStatus('');
    },
  };
}

export async function openCascade(flags: GlobalFlags): Promise<Cascade> {
  return new Cascade(await cascadeOptions(loadConfig(flags), listener()));
}

/** The user's models, with each step of an investigation shown as it happens. */
export async function investigatorOptions(flags: GlobalFlags): Promise<InvestigatorOptions> {
  let shown: number | undefined;
  const onStep = (step: Step, issue: number): void => {
    if (issue !== shown) tell(`Investigating #${issue}`);
    shown = issue;
    tell(renderStep(step));
  };
  return { ...(await cascadeOptions(loadConfig(flags), listener())), onStep };
}

export function embeddingProgress(): Fitting {
  const draw = progressBar();
  return { onProgress: (done, total) => (done < total ? draw({ doing: 'Embedding', done, total }) : showStatus('')) };
}
