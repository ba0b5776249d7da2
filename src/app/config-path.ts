import { join } from 'node:path';
import envPaths from 'env-paths';

export const configPath = (env = process.env): string =>
  env.CULPRIT_CONFIG || join(envPaths('culprit', { suffix: '' }).config, 'config.json');
