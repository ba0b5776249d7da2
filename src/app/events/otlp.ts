import { type Encoding, otlpResponse, readOtlp } from '../../sources/events/otlp.ts';
import { markHeard } from '../../store/postgres/syncing.ts';
import type { Service } from '../service/service.ts';
import { Intake } from './intake.ts';

const OTLP = 'otlp';

export interface OtlpRequest {
  body: Buffer;
  encoding: Encoding;
  stream: string | undefined;
}

/** Stores a request's events, leaves the judging to the queue, and gives the body of the response. */
export async function takeOtlp(
  { pipeline: { store }, tasks }: Service,
  { body, encoding, stream = OTLP }: OtlpRequest,
): Promise<ReturnType<typeof otlpResponse>> {
  const options = await tasks.eventOptions();
  const { events, rejected } = readOtlp(body, encoding, options.setup.of(stream));
  if (events.length > 0) {
    await new Intake(OTLP, stream, options).add(store, events);
    await markHeard(await store.postgres(), stream);
    await tasks.followUp(stream);
  }
  return otlpResponse(rejected, encoding);
}
