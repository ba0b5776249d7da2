import { statSync } from 'node:fs';
import { workspaceAt } from '../../loop/check/workspace.ts';
import { Loop } from '../../loop/loop.ts';
import { cascadeOptions, type Listener } from '../cascade.ts';
import type { Config } from '../config.ts';
import { Refusal } from '../errors.ts';
import { readJsonFile } from '../json-file.ts';
import { loadSetup, type Setup } from './setup.ts';

export const setupAt = (folder: string): Promise<Setup> => loadSetup(workspaceAt(folder).root, readJsonFile);

/** The five decisions in a checkout, with the user's models and policy. */
export async function openLoop(config: Config, listener: Listener, checkout = '.'): Promise<Loop> {
  if (!statSync(checkout, { throwIfNoEntry: false })?.isDirectory()) throw new Refusal(`${checkout}: no such folder`);
  const [options, { policy }] = await Promise.all([cascadeOptions(config, listener), setupAt(checkout)]);
  return new Loop({ ...options, checkout, policy, refit: false });
}
