import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { configPath } from './config-path.ts';
import { Refusal } from './errors.ts';
import { readJsonFile } from './json-file.ts';

const usd = z.number().nonnegative();
const count = z.int().positive();
const modelName = z
  .string()
  .regex(/^(?:anthropic|openai|typesafe)\/./, 'must start with anthropic/, openai/ or typesafe/');
const model = z.preprocess(
  (given) => (typeof given === 'string' ? { model: given } : given),
  z.strictObject({
    model: modelName,
    baseUrl: z.url({ protocol: /^https?$/ }).optional(),
    keyVariable: z.string().optional(),
    teaches: z.boolean().optional(),
    contextTokens: count.optional(),
    timeoutMs: count.optional(),
    samples: z.int().min(2).max(25).optional(),
  }),
);
const price = z.strictObject({ input: usd, output: usd, cacheRead: usd.optional(), cacheWrite: usd.optional() });
const SETTINGS = z.strictObject({
  models: z.partialRecord(z.enum(['decider', 'cheap', 'mid', 'frontier']), model).default({}),
  prices: z.record(z.string(), price).optional(),
  dayUsd: usd.optional(),
  investigationUsd: usd.optional(),
  investigationSeconds: z.number().positive().max(86_400).optional(),
  fix: z
    .strictObject({
      usd,
      turns: count,
      seconds: z.number().positive().max(86_400),
      hosts: z.array(
        z.string().regex(/^(?:\*\.)?[\w.-]+(?::\d+)?$/, 'must be a host, such as example.com or *.example.com'),
      ),
      variables: z.array(
        z
          .string()
          .regex(
            /^(?!(?:ANTHROPIC|OPENAI|TYPESAFE|CULPRIT|GITHUB|GITLAB|GH)_)\w+$/,
            "must be a variable's name, and none of a provider's",
          ),
      ),
    })
    .partial()
    .optional(),
  auditShare: z.number().min(0).max(1).optional(),
  embeddingModel: z.string().optional(),
  /** Checked by loop/setup.ts. */
  commands: z.unknown().optional(),
  /** Checked by events/setup.ts. */
  events: z.unknown().optional(),
});

export type Settings = z.infer<typeof SETTINGS>;

export const USUAL_FRONTIER = { model: 'anthropic/claude-opus-5-6' };

const PRESETS = new Map<string, Settings['models']>([
  [
    'anthropic',
    {
      cheap: { model: 'anthropic/claude-haiku-5-5' },
      mid: { model: 'anthropic/claude-sonnet-5-6' },
      frontier: USUAL_FRONTIER,
    },
  ],
  ['typesafe', { decider: { model: 'typesafe/jev-1.14.0' } }],
]);

function parseSettings(value: unknown): Settings {
  const { data, error } = SETTINGS.safeParse(value);
  if (data) return data;
  throw new Error(
    error.issues.map(({ path, message }) => [path.join('.'), message].filter(Boolean).join(': ')).join('; '),
  );
}

/** `none` turns every hosted model off. Otherwise the file's choice for a tier wins over a preset's. */
function withPresets(models: Settings['models'], named = ''): Settings['models'] {
  const names = named
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const unknown = names.find((name) => name !== 'none' && !PRESETS.has(name));
  if (unknown) throw new Refusal(`CULPRIT_MODELS takes none, ${[...PRESETS.keys()].join(' and ')}, not "${unknown}".`);
  return names.includes('none') ? {} : Object.assign({}, ...names.map((name) => PRESETS.get(name)), models);
}

/** The user's own config file and environment: the only places that can name a model. */
export async function loadSettings(env = process.env): Promise<Settings> {
  const path = configPath(env);
  const settings = env.CULPRIT_CONFIG || existsSync(path) ? await readJsonFile(path, parseSettings) : parseSettings({});
  const named = settings.embeddingModel;
  const embeddingModel =
    env.CULPRIT_EMBEDDING_MODEL || (named?.startsWith('.') ? resolve(dirname(path), named) : named);
  return { ...settings, embeddingModel, models: withPresets(settings.models, env.CULPRIT_MODELS) };
}
