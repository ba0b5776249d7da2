import type { Billing } from '../../models/model.ts';
import type { ModelSpec } from '../../models/providers.ts';
import { ChatTier } from './chat.ts';
import { deciderTier } from './decider.ts';
import type { Tier } from './tier.ts';

const HOSTED_TIERS = ['decider', 'cheap', 'frontier'] as const;
export type HostedName = (typeof HOSTED_TIERS)[number];

/** A model by name or from the AI SDK, one with settings, or a tier of the caller's own making. */
export type TierSpec = ModelSpec['model'] | ModelSpec | Tier;

export interface Hosted {
  name: HostedName;
  tier: Tier;
  /** The version that answered last. */
  model?: string;
}

export function hostedTiers(specs: { [Name in HostedName]?: TierSpec | undefined }, billing: Billing): Hosted[] {
  return HOSTED_TIERS.flatMap((name) => {
    const given = specs[name];
    if (!given) return [];
    if (typeof given !== 'string' && 'ask' in given) return [{ name, tier: given }];
    const spec = typeof given === 'string' || 'modelId' in given ? { model: given } : given;
    return [{ name, tier: name === 'decider' ? deciderTier(spec, billing) : new ChatTier(spec, billing) }];
  });
}
