import { addressOf, type ModelSpec, nameOf, type ProviderName } from './providers.ts';

const TIMEOUT_MS = 10_000;

export interface Probe {
  host: string;
  /** Of the reply. */
  status: number;
  /** Nothing, if the server gives no list. */
  isListed: boolean | undefined;
}

/** Asks a model's server for its list of models, which costs nothing and carries only the key. */
export async function probeModel(spec: ModelSpec): Promise<Probe> {
  const { provider, name } = nameOf(spec);
  const { baseURL, apiKey } = addressOf(spec, provider as ProviderName);
  // `fetch` would quote the key in its error.
  if (/[^!-~]/.test(apiKey.trim())) throw new Error('its key holds characters that no key has');
  const { host } = new URL(baseURL);
  const isAnthropic = provider === 'anthropic';
  const response = await fetch(`${baseURL}/models${isAnthropic ? '?limit=1000' : ''}`, {
    headers: isAnthropic
      ? { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }
      : { authorization: `Bearer ${apiKey}` },
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(({ name, cause }) => {
    throw new Error(`${host} does not answer (${cause?.code ?? cause?.message ?? name})`);
  });
  const body = (await response.json().catch(() => undefined)) as { data?: unknown; models?: unknown } | undefined;
  const list = body?.data ?? body?.models;
  // A list gives the dated version that a name stands for.
  const isListed = Array.isArray(list)
    ? list.some((model) => String(model?.id ?? model?.name).startsWith(name))
    : undefined;
  return { host, status: response.status, isListed };
}
