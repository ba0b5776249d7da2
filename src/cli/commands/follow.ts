import { follow } from '../../app/events/follow.ts';
import { leaseOf } from '../../app/lease.ts';
import { eventOptionsOf, type TriageReport, type TriageRequest } from '../../app/triage.ts';
import { Cascade } from '../../decide/cascade.ts';
import type { GlobalFlags } from '../flags.ts';
import { openDataFolder } from '../session.ts';
import { stopSignal } from '../signals.ts';

/** `triage events:-`. It waits for the folder however long that takes, since giving up would drop events. */
export async function followStdin(
  request: TriageRequest,
  flags: GlobalFlags,
  onReport: (report: TriageReport, isLast: boolean) => Promise<void>,
): Promise<void> {
  const cascade = new Cascade(request.models);
  const options = await eventOptionsOf(request, cascade);
  const lease = leaseOf(() => openDataFolder({ ...flags, isPatient: true }, 'triage events:-'));
  try {
    await follow({ input: process.stdin, lease, stopped: stopSignal(), request, onReport }, options);
  } finally {
    await lease.close();
    await cascade.idle();
  }
  // A read that still waits would keep the process alive.
  process.stdin.unref?.();
}
