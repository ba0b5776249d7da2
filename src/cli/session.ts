import { loadConfig, loadServers } from '../app/config.ts';
import { blamingFullDisk } from '../store/full-disk.ts';
import { openStore, type Store } from '../store/store.ts';
import type { GlobalFlags } from './flags.ts';
import { tell } from './output.ts';

export function openDataFolder(
  flags: GlobalFlags & { isPatient?: boolean },
  command: string,
  servers = flags.embedded ? {} : loadServers(),
): Promise<Store> {
  const { dataFolder, lockTimeoutMs } = loadConfig(flags);
  return openStore(dataFolder, {
    servers,
    holder: `culprit ${command}`,
    timeoutMs: flags.isPatient ? Number.POSITIVE_INFINITY : lockTimeoutMs,
    onWait: (holder) => tell(`Waiting for ${holder}, which is using ${dataFolder}`),
  });
}

export async function withStore<T>(
  flags: GlobalFlags,
  command: string,
  work: (store: Store) => Promise<T>,
): Promise<T> {
  try {
    const store = await openDataFolder(flags, command);
    return await work(store).finally(store.close);
  } catch (error) {
    throw await blamingFullDisk(error, loadConfig(flags).dataFolder);
  }
}
