import type { CascadeOptions } from '../decide/options.ts';
import type { Config } from './config.ts';
import { loadSettings, type Settings } from './settings.ts';

export interface Listener {
  onNotice(message: string): void;
  onDownload(done: number, total: number): void;
}

/** The cascade as the user has set it up. */
export async function cascadeOptions(
  { dataFolder }: Config,
  { onNotice, onDownload }: Listener,
): Promise<CascadeOptions & Settings['models']> {
  const { models, embeddingModel, ...limits } = await loadSettings();
  const { decider, cheap, frontier } = models;
  return {
    ...limits,
    decider,
    cheap,
    frontier,
    data: dataFolder,
    embedding: { model: embeddingModel, onDownload },
    onNotice,
  };
}
