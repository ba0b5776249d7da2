import { dirname } from 'node:path';
import { workspaceAt } from '../../loop/check/workspace.ts';
import { testCommandOf } from '../../loop/done/test-command.ts';
import { Loop } from '../../loop/loop.ts';
import { cascadeOptions, type Listener } from '../cascade.ts';
import type { Config } from '../config.ts';
import { readJsonFile } from '../json-file.ts';
import { loadSetup, type Setup } from './setup.ts';

export const setupAt = (folder: string): Promise<Setup> => loadSetup(workspaceAt(folder).root, readJsonFile);

/** The project's tests, and where they run: those that culprit.json names, or else those of the nearest folder with any. */
export async function testsAt(checkout: string): Promise<{ command: string; folder: string } | undefined> {
  const { cwd, root } = workspaceAt(checkout);
  const { test } = await setupAt(checkout);
  if (test) return { command: test, folder: root };
  for (let folder = cwd; ; folder = dirname(folder)) {
    const command = testCommandOf(folder);
    if (command || folder === root) return command ? { command, folder } : undefined;
  }
}

/** The five decisions in a checkout, with the user's models and policy. */
export async function openLoop(config: Config, listener: Listener, checkout = '.'): Promise<Loop> {
  const [options, { policy }] = await Promise.all([cascadeOptions(config, listener), setupAt(checkout)]);
  return new Loop({ ...options, checkout, policy, refit: false });
}
