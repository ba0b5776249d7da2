import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { isRepoName } from '../address.ts';
import { type Delivery, isSame, payloadOf, type Received } from '../delivery.ts';
import { id, text } from '../fields.ts';
import type { Address, ProviderEvent } from '../provider.ts';
import { jobOf, jobShape, STATUSES } from './shapes.ts';

const MAX_AGE_SECONDS = 300;

const project = z
  .object({ path_with_namespace: z.string().refine((repo) => isRepoName('gitlab', repo)) })
  .transform(({ path_with_namespace: repo }): Address => ({ provider: 'gitlab', repo }));

function jobEvents(payload: Record<string, unknown>): ProviderEvent[] | undefined {
  const timeOf = (moment: string): unknown => payload[`build_${moment}_at_iso`] ?? payload[`build_${moment}_at`];
  const address = project.safeParse(payload.project).data;
  const given = jobShape.safeParse({
    id: payload.build_id,
    name: payload.build_name,
    status: payload.build_status,
    allow_failure: payload.build_allow_failure,
    failure_reason: payload.build_failure_reason,
    created_at: timeOf('created'),
    started_at: timeOf('started'),
    finished_at: timeOf('finished'),
    pipeline: { id: payload.pipeline_id, ref: payload.ref, sha: payload.sha },
  }).data;
  if (!given) return undefined;
  // Older servers name the project only by a URL. Their pipeline hook brings the job.
  if (!address) return payload.project === undefined ? [] : undefined;
  const job = jobOf(given, address.repo);
  return job ? [{ kind: 'job', address, job }] : [];
}

const pipelineEvent = z
  .object({ project, object_attributes: z.object({ id, status: text }) })
  .transform(({ project: address, object_attributes: { id: run, status } }): ProviderEvent[] =>
    STATUSES.has(status) || status === 'manual' ? [{ kind: 'run', address, run }] : [],
  );

const requestEvent = z
  .object({ project, object_attributes: z.object({ iid: z.int32().positive(), action: text }) })
  .transform(({ project: address, object_attributes: { iid, action } }): ProviderEvent[] =>
    ['close', 'merge', 'reopen'].includes(action)
      ? [{ kind: 'request', address, request: iid, isOpen: action === 'reopen' }]
      : [],
  );

function isSigned({ headers, body, secret }: Delivery): boolean {
  const sent = headers.get('webhook-timestamp') ?? '';
  const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
  // A secret that isn't Base64 decodes to a short or empty key, which anyone could sign with.
  if (key.length < 16 || !(Math.abs(Date.now() / 1000 - Number(sent)) <= MAX_AGE_SECONDS)) return false;
  const signature = createHmac('sha256', key)
    .update(`${headers.get('webhook-id')}.${sent}.`)
    .update(body)
    .digest('base64');
  return (headers.get('webhook-signature') ?? '').split(' ').some((given) => isSame(given, `v1,${signature}`));
}

export function readGitLabWebhook(delivery: Delivery): Received {
  const { headers, body, secret } = delivery;
  if (!secret || !(isSame(headers.get('x-gitlab-token') ?? '', secret) || isSigned(delivery))) return 'unsigned';
  const payload = payloadOf(body);
  if (!payload) return 'malformed';
  if (payload.object_kind === 'build') return jobEvents(payload) ?? 'malformed';
  if (payload.object_kind === 'pipeline') return pipelineEvent.safeParse(payload).data ?? 'malformed';
  if (payload.object_kind === 'merge_request') return requestEvent.safeParse(payload).data ?? 'malformed';
  return [];
}
