import type { Experimental_DecisionModel, LanguageModel } from 'ai';

export type ChatClient = Exclude<LanguageModel, string>;
export type DeciderClient = Exclude<Experimental_DecisionModel, string>;

export interface ModelSpec {
  /** `anthropic/NAME`, `typesafe/NAME`, `openai/NAME` for any OpenAI-compatible server, or a model of the AI SDK. */
  model: string | ChatClient | DeciderClient;
  baseUrl?: string | undefined;
  /** The environment variable that holds its key. With `baseUrl`, no key is sent unless this names one. */
  keyVariable?: string | undefined;
  /** Whether its provider's terms let its answers train the local tier. */
  teaches?: boolean | undefined;
  contextTokens?: number | undefined;
  timeoutMs?: number | undefined;
  /** How many answers to compare where there are no log-probabilities. */
  samples?: number | undefined;
}

/** Each provider's usual variables, and its own address. */
const PROVIDERS = {
  anthropic: { keys: ['ANTHROPIC_API_KEY'], urls: ['ANTHROPIC_BASE_URL'], url: 'https://api.anthropic.com/v1' },
  openai: { keys: ['OPENAI_API_KEY'], urls: ['OPENAI_BASE_URL'], url: 'https://api.openai.com/v1' },
  typesafe: {
    keys: ['TYPESAFE_API_KEY', 'TYPESAFE_AI_API_KEY'],
    urls: ['TYPESAFE_BASE_URL', 'TYPESAFE_AI_BASE_URL'],
    url: 'https://api.typesafe.ai/v1',
  },
};
export type ProviderName = keyof typeof PROVIDERS;

export function nameOf({ model }: ModelSpec): { provider: string; name: string } {
  if (typeof model !== 'string') return { provider: model.provider.replace(/\..*/, ''), name: model.modelId };
  const [, provider = '', name = ''] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
  if (!Object.hasOwn(PROVIDERS, provider))
    throw new TypeError(`"${model}" must start with anthropic/, openai/ or typesafe/.`);
  return { provider, name };
}

/** The providers' own SDKs disagree on whether a base URL ends in `/v1`, so both spellings work. */
function withVersion(url: string, provider: string): string {
  const base = url.replace(/(?<!\/)\/+$/, '');
  const isComplete = provider === 'openai' ? new URL(base).pathname !== '/' : base.endsWith('/v1');
  return isComplete ? base : `${base}/v1`;
}

export function addressOf(spec: ModelSpec, provider: ProviderName): { baseURL: string; apiKey: string } {
  const usual = PROVIDERS[provider];
  const fromEnvironment = (names: string[]): string | undefined => names.map((name) => process.env[name]).find(Boolean);
  const keys = spec.keyVariable ? [spec.keyVariable] : spec.baseUrl ? [] : usual.keys;
  const url = spec.baseUrl ?? fromEnvironment(usual.urls);
  const apiKey = fromEnvironment(keys);
  if (!apiKey && (!url || spec.keyVariable)) throw new Error(`${keys[0]} is not set`);
  // Given no key at all, the AI SDK would look for one in the environment.
  return { baseURL: withVersion(url ?? usual.url, provider), apiKey: apiKey ?? 'none' };
}

export async function connect(spec: ModelSpec): Promise<ChatClient | DeciderClient> {
  // Its warnings go to standard output, which belongs to the program.
  globalThis.AI_SDK_LOG_WARNINGS ??= false;
  if (typeof spec.model !== 'string') return spec.model;
  const { provider, name } = nameOf(spec);
  const address = addressOf(spec, provider as ProviderName);
  if (provider === 'anthropic') return (await import('@ai-sdk/anthropic')).createAnthropic(address)(name);
  if (provider === 'typesafe')
    return (await import('@ai-sdk/typesafe-ai')).createTypeSafeAi(address).decisionModel(name);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({ ...address, name: 'openai', supportsStructuredOutputs: true })(name);
}
