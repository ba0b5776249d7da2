import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkConfiguration } from './configuration.ts';
import { checkHooks } from './hooks.ts';
import { checkMachine } from './machine.ts';
import { checkModels } from './models.ts';
import { checkProviders } from './providers.ts';
import type { Report } from './report.ts';
import { checkStores } from './stores.ts';

/** Reports on each check as it ends. One that fails stops no other. */
export async function* doctor(flags: { data?: string | undefined }, repos: string[]): AsyncGenerator<Report> {
  const scratch = await mkdtemp(join(tmpdir(), 'culprit-doctor-'));
  try {
    yield* checkConfiguration();
    yield* checkStores(flags, scratch);
    yield* checkModels();
    yield* checkProviders(repos);
    yield* checkHooks();
    yield* checkMachine(scratch);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
