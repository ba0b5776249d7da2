import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { isRepoName } from '../address.ts';
import { type Delivery, isSame, payloadOf, type Received } from '../delivery.ts';
import { id } from '../fields.ts';
import type { Address, ProviderEvent } from '../provider.ts';
import { jobOf, jobShape } from './shapes.ts';

const repository = z
  .object({ full_name: z.string().refine((repo) => isRepoName('github', repo)) })
  .transform(({ full_name: repo }): Address => ({ provider: 'github', repo }));

const jobEvent = z
  .object({ repository, workflow_job: jobShape })
  .transform(({ repository: address, workflow_job: given }): ProviderEvent[] => {
    // A partial re-run announces the jobs that it kept again, as made after they ended.
    const isCopy =
      given.run_attempt > 1 && given.started_at < given.completed_at && given.completed_at < given.created_at;
    const job = isCopy ? undefined : jobOf(given, address.repo);
    return job ? [{ kind: 'job', address, job }] : [];
  });

const runEvent = z
  .object({ repository, workflow_run: z.object({ id }) })
  .transform((event): ProviderEvent[] => [{ kind: 'run', address: event.repository, run: event.workflow_run.id }]);

const requestEvent = z
  .object({ repository, action: z.string(), pull_request: z.object({ number: z.int32().positive() }) })
  .transform((event): ProviderEvent[] => [
    {
      kind: 'request',
      address: event.repository,
      request: event.pull_request.number,
      isOpen: event.action === 'reopened',
    },
  ]);

const EVENTS = new Map<string, z.ZodType<ProviderEvent[]>>([
  ['workflow_job completed', jobEvent],
  ['workflow_run completed', runEvent],
  ['pull_request closed', requestEvent],
  ['pull_request reopened', requestEvent],
]);

export function readGitHubWebhook({ headers, body, secret }: Delivery): Received {
  const expected = `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;
  if (!secret || !isSame(headers.get('x-hub-signature-256') ?? '', expected)) return 'unsigned';
  const payload = payloadOf(body);
  if (!payload) return 'malformed';
  const shape = typeof payload.action === 'string' && EVENTS.get(`${headers.get('x-github-event')} ${payload.action}`);
  return shape ? (shape.safeParse(payload).data ?? 'malformed') : [];
}
