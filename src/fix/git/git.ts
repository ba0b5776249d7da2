import { type Git, gitIn, whatFailed } from '../../git.ts';
import { safeText } from '../../logs/read/redact.ts';
import { Stop } from '../case.ts';

/** A git whose failure stops the fix. */
export const fixingGit = (folder: string, lead: string[] = []): Git =>
  gitIn(folder, {
    lead,
    onFailure(failure) {
      throw new Stop(safeText(whatFailed(failure)));
    },
  });

export const isShallow = async (git: Git): Promise<boolean> =>
  (await git('rev-parse', '--is-shallow-repository')) === 'true';
