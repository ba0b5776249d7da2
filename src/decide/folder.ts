import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

export const defaultDataFolder = (env = process.env): string =>
  resolve(env.CULPRIT_DATA || envPaths('culprit', { suffix: '' }).data);

/** Where the decision log and all that is learnt from it are kept. */
export const decisionsFolder = (dataFolder: string): string => join(dataFolder, 'decisions');
